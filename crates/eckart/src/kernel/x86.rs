//! Shuffles for AVX2 and AVX-512 that pulp lacks.

use std::arch::x86_64::*;

use crate::matrix::{Precision, Real};

/// The sum of the lanes of each vector. Summing four together takes a third of the shuffles of
/// summing each alone, which otherwise cost a sixth of a Gram matrix's time.
#[inline]
#[target_feature(enable = "avx")]
pub(super) fn single_totals([a, b, c, d]: [__m256; 4]) -> __m256d {
    let ab = _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
    let cd = _mm256_add_ps(_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
    let all = _mm256_add_ps(_mm256_shuffle_ps::<0x44>(ab, cd), _mm256_shuffle_ps::<0xee>(ab, cd));
    _mm256_cvtps_pd(_mm_add_ps(_mm256_castps256_ps128(all), _mm256_extractf128_ps::<1>(all)))
}

#[inline]
#[target_feature(enable = "avx")]
pub(super) fn double_totals([a, b, c, d]: [__m256d; 4]) -> __m256d {
    let ab = _mm256_add_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
    let cd = _mm256_add_pd(_mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d));
    _mm256_add_pd(_mm256_blend_pd::<0b1100>(ab, cd), _mm256_permute2f128_pd::<0x21>(ab, cd))
}

#[inline]
#[target_feature(enable = "avx512f,avx512dq")]
pub(super) fn wide_single_totals([a, b, c, d]: [__m512; 4]) -> __m256d {
    let ab = _mm512_add_ps(_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
    let cd = _mm512_add_ps(_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
    let all = _mm512_add_ps(_mm512_shuffle_ps::<0x44>(ab, cd), _mm512_shuffle_ps::<0xee>(ab, cd));
    let half = _mm256_add_ps(_mm512_castps512_ps256(all), _mm512_extractf32x8_ps::<1>(all));
    _mm256_cvtps_pd(_mm_add_ps(_mm256_castps256_ps128(half), _mm256_extractf128_ps::<1>(half)))
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn wide_double_totals([a, b, c, d]: [__m512d; 4]) -> __m256d {
    let ab = _mm512_add_pd(_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b));
    let cd = _mm512_add_pd(_mm512_unpacklo_pd(c, d), _mm512_unpackhi_pd(c, d));
    let even = _mm512_permutex2var_pd(ab, _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13), cd);
    let odd = _mm512_permutex2var_pd(ab, _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15), cd);
    let all = _mm512_add_pd(even, odd);
    _mm256_add_pd(_mm512_castpd512_pd256(all), _mm512_extractf64x4_pd::<1>(all))
}

/// The transpose of eight rows of eight entries.
///
/// # Safety
///
/// The rows, which start `step` entries apart, must be readable.
#[inline]
#[target_feature(enable = "avx512f")]
pub(super) unsafe fn read_transposed<T: Real>(start: *const T, step: isize) -> [[f64; 8]; 8] {
    let mut rows = [_mm512_setzero_pd(); 8];
    for i in 0..8 {
        // SAFETY: the caller's promise.
        rows[i] = unsafe {
            let row = start.offset(i as isize * step);
            match T::PRECISION {
                Precision::Single => _mm512_cvtps_pd(_mm256_loadu_ps(row.cast())),
                Precision::Double => _mm512_loadu_pd(row.cast()),
            }
        };
    }
    // Interleaving the first half of the rows with the second, three times over, transposes them.
    let low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    let high = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
    for _ in 0..3 {
        let old = rows;
        for i in 0..4 {
            rows[2 * i] = _mm512_permutex2var_pd(old[i], low, old[i + 4]);
            rows[2 * i + 1] = _mm512_permutex2var_pd(old[i], high, old[i + 4]);
        }
    }
    pulp::cast(rows)
}
