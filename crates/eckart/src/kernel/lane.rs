//! SIMD operations for either floating-point type.

use pulp::{Arch, Simd, WithSimd};

use crate::matrix::{Data, Precision, Real, View};

pub(crate) trait Lane: Real + faer::traits::RealField {
    type Vector<S: Simd>: Copy;
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    /// The data, if it is dense and of this type.
    fn view_of(data: Data<'_>) -> Option<View<'_, Self>>;
    /// `a · b + c`.
    fn multiply_add<S: Simd>(simd: S, terms: [Self::Vector<S>; 3]) -> Self::Vector<S>;
    /// `a · b + c` for single numbers, fused if `S` can do that quickly.
    fn scalar_multiply_add<S: Simd>(terms: [Self; 3]) -> Self;
    /// The sum of the lanes of each vector.
    fn totals<S: Simd, const N: usize>(simd: S, vectors: [Self::Vector<S>; N]) -> [f64; N];

    /// The entries of a vector on this processor.
    fn lanes_here() -> usize {
        struct Lanes;
        impl WithSimd for Lanes {
            type Output = (usize, usize);
            fn with_simd<S: Simd>(self, _: S) -> Self::Output {
                (S::F32_LANES, S::F64_LANES)
            }
        }
        let (single, double) = Arch::new().dispatch(Lanes);
        if Self::PRECISION == Precision::Single { single } else { double }
    }
}

#[inline(always)]
pub(super) const fn lanes<S: Simd, T: Lane>() -> usize {
    size_of::<T::Vector<S>>() / size_of::<T>()
}

macro_rules! lane {
    ($type:ty, $dense:ident, $vector:ident, $splat:ident, $mul_add:ident, $reduce:ident, $avx:ident) => {
        impl Lane for $type {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            fn view_of(data: Data<'_>) -> Option<View<'_, Self>> {
                if let Data::$dense(view) = data { Some(view) } else { None }
            }

            #[inline(always)]
            fn multiply_add<S: Simd>(simd: S, [a, b, c]: [S::$vector; 3]) -> S::$vector {
                simd.$mul_add(a, b, c)
            }

            #[inline(always)]
            fn scalar_multiply_add<S: Simd>([a, b, c]: [Self; 3]) -> Self {
                if S::F64_LANES > 1 { a.mul_add(b, c) } else { a * b + c }
            }

            #[inline(always)]
            fn totals<S: Simd, const N: usize>(simd: S, vectors: [S::$vector; N]) -> [f64; N] {
                #[cfg(target_arch = "x86_64")]
                if N == 4 && size_of::<S::$vector>() == 32 {
                    use std::mem::transmute_copy;
                    // SAFETY: vectors of this size exist only with AVX, and both sides of each
                    // copy are four of them or four `f64`.
                    return unsafe { transmute_copy(&avx::$avx(transmute_copy(&vectors))) };
                }
                let mut totals = [0.0; N];
                for (total, vector) in totals.iter_mut().zip(vectors) {
                    *total = simd.$reduce(vector).to_f64();
                }
                totals
            }
        }
    };
}

lane!(f32, F32, f32s, splat_f32s, mul_add_e_f32s, reduce_sum_f32s, single_totals);
lane!(f64, F64, f64s, splat_f64s, mul_add_e_f64s, reduce_sum_f64s, double_totals);

/// Summing four vectors together takes a third of the shuffles of summing each alone, which
/// otherwise cost a sixth of a Gram matrix's time.
#[cfg(target_arch = "x86_64")]
pub(super) mod avx {
    use std::arch::x86_64::*;

    #[inline]
    #[target_feature(enable = "avx")]
    pub(crate) fn single_totals([a, b, c, d]: [__m256; 4]) -> __m256d {
        let ab = _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let cd = _mm256_add_ps(_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        let all =
            _mm256_add_ps(_mm256_shuffle_ps::<0x44>(ab, cd), _mm256_shuffle_ps::<0xee>(ab, cd));
        _mm256_cvtps_pd(_mm_add_ps(_mm256_castps256_ps128(all), _mm256_extractf128_ps::<1>(all)))
    }

    #[inline]
    #[target_feature(enable = "avx")]
    pub(super) fn double_totals([a, b, c, d]: [__m256d; 4]) -> __m256d {
        let ab = _mm256_add_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
        let cd = _mm256_add_pd(_mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d));
        _mm256_add_pd(_mm256_blend_pd::<0b1100>(ab, cd), _mm256_permute2f128_pd::<0x21>(ab, cd))
    }
}
