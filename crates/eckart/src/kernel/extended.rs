//! Numbers with about 32 digits, held as the unevaluated sum of two `f64`.
//!
//! The exact sum and product are those of Knuth and Dekker.

use std::ops::{Add, Mul, Neg, Sub};

use pulp::{Simd, WithSimd};

use super::simd::arch;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extended {
    pub(crate) high: f64,
    pub(crate) low: f64,
}

impl Extended {
    /// `a + b`, exactly.
    #[inline(always)]
    pub(crate) fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let b_taken = high - a;
        Self { high, low: (a - (high - b_taken)) + (b - b_taken) }
    }

    /// `self + a · b`, leaving the low part to grow so that a long sum stays cheap.
    #[inline(always)]
    pub(super) fn add_product(self, a: f64, b: Self) -> Self {
        let product = a * b.high;
        let error = a.mul_add(b.low, a.mul_add(b.high, -product));
        let sum = Self::sum(self.high, product);
        Self { high: sum.high, low: self.low + (sum.low + error) }
    }

    #[inline(always)]
    pub(super) fn normalized(self) -> Self {
        Self::sum(self.high, self.low)
    }
}

impl From<f64> for Extended {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for Extended {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self::sum(sum.high, sum.low + (self.low + other.low))
    }
}

impl Neg for Extended {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Sub for Extended {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<f64> for Extended {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::default().add_product(factor, self).normalized()
    }
}

impl Mul for Extended {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self * other.high + (self.high * other.low).into()
    }
}

/// `Σ xᵢ · (highᵢ + lowᵢ)`.
pub(super) fn dot(x: &[f64], high: &[f64], low: &[f64]) -> Extended {
    arch().dispatch(Dot([x, high, low]))
}

struct Dot<'a>([&'a [f64]; 3]);

impl WithSimd for Dot<'_> {
    type Output = Extended;

    /// This is [`Extended::add_product`] in each lane; compilers do not vectorize a running sum.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Extended {
        let [(x, x_rest), (high, high_rest), (low, low_rest)] = self.0.map(S::as_simd_f64s);
        let mut sums = [simd.splat_f64s(0.0); 2];
        for ((&x, &high), &low) in x.iter().zip(high).zip(low) {
            let product = simd.mul_f64s(x, high);
            let error =
                simd.mul_add_f64s(x, low, simd.mul_add_f64s(x, high, simd.neg_f64s(product)));
            let total = simd.add_f64s(sums[0], product);
            let taken = simd.sub_f64s(total, sums[0]);
            let lost = simd.sub_f64s(sums[0], simd.sub_f64s(total, taken));
            let lost = simd.add_f64s(lost, simd.sub_f64s(product, taken));
            sums = [total, simd.add_f64s(sums[1], simd.add_f64s(lost, error))];
        }
        let (highs, lows) = pulp::bytemuck::cast_slice::<_, f64>(&sums).split_at(S::F64_LANES);
        let mut sum = Extended::default();
        for (&high, &low) in highs.iter().zip(lows) {
            sum = sum.add_product(1.0, Extended { high, low });
        }
        for ((&x, &high), &low) in x_rest.iter().zip(high_rest).zip(low_rest) {
            sum = sum.add_product(x, Extended { high, low });
        }
        sum.normalized()
    }
}
