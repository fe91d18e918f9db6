//! SIMD operations for either floating-point type.

use pulp::{Simd, WithSimd};

use super::simd::arch;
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
    /// The sum of the lanes of a vector.
    fn total<S: Simd>(simd: S, vector: Self::Vector<S>) -> f64;
    /// That of each of four vectors.
    fn totals<S: Simd>(simd: S, vectors: [Self::Vector<S>; 4]) -> [f64; 4];

    /// The entries of a vector on this processor.
    fn lanes_here() -> usize {
        struct Lanes;
        impl WithSimd for Lanes {
            type Output = (usize, usize);
            fn with_simd<S: Simd>(self, _: S) -> Self::Output {
                (S::F32_LANES, S::F64_LANES)
            }
        }
        let (single, double) = arch().dispatch(Lanes);
        if Self::PRECISION == Precision::Single { single } else { double }
    }
}

#[inline(always)]
pub(super) const fn lanes<S: Simd, T: Lane>() -> usize {
    size_of::<T::Vector<S>>() / size_of::<T>()
}

/// The sum of the lanes of each vector of a tile.
#[inline(always)]
pub(super) fn tile_totals<S: Simd, T: Lane, const I: usize, const J: usize>(
    simd: S,
    sums: [[T::Vector<S>; J]; I],
) -> [[f64; J]; I] {
    let mut totals = [[0.0; J]; I];
    let (groups, rest) = sums.as_flattened().as_chunks::<4>();
    let (group_totals, rest_totals) = totals.as_flattened_mut().as_chunks_mut::<4>();
    for k in 0..I * J / 4 {
        group_totals[k] = T::totals(simd, groups[k]);
    }
    for k in 0..I * J % 4 {
        rest_totals[k] = T::total(simd, rest[k]);
    }
    totals
}

macro_rules! lane {
    ($type:ty, $dense:ident, $vector:ident, $splat:ident, $mul_add:ident, $reduce:ident, $avx2:ident, $avx512:ident) => {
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
            fn total<S: Simd>(simd: S, vector: S::$vector) -> f64 {
                simd.$reduce(vector).to_f64()
            }

            #[inline(always)]
            fn totals<S: Simd>(simd: S, vectors: [S::$vector; 4]) -> [f64; 4] {
                #[cfg(target_arch = "x86_64")]
                // SAFETY: `arch` gives vectors of these sizes only with AVX2 and AVX-512, and both
                // sides of each copy are four of them or four `f64`.
                unsafe {
                    use std::mem::transmute_copy as copy;
                    match size_of::<S::$vector>() {
                        32 => return copy(&super::x86::$avx2(copy(&vectors))),
                        64 => return copy(&super::x86::$avx512(copy(&vectors))),
                        _ => {}
                    }
                }
                vectors.map(|vector| Self::total(simd, vector))
            }
        }
    };
}

lane!(
    f32,
    F32,
    f32s,
    splat_f32s,
    mul_add_e_f32s,
    reduce_sum_f32s,
    single_totals,
    wide_single_totals
);
lane!(
    f64,
    F64,
    f64s,
    splat_f64s,
    mul_add_e_f64s,
    reduce_sum_f64s,
    double_totals,
    wide_double_totals
);
