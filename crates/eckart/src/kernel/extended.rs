//! Numbers with about 32 digits, held as the unevaluated sum of two `f64`.
//!
//! The exact sum and product are those of Knuth and Dekker.

use std::ops::{Add, Mul, Neg, Sub};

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
