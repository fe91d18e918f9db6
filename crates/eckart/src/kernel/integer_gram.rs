//! The Gram matrix in 16-bit integers, which AVX2 multiplies 1.6 times as fast as `f32`.
//!
//! Each column of a block is scaled so that its products cannot overflow, and rounded up or down at
//! random, with the odds that make the rounding unbiased. The errors are then independent whatever
//! the data, and average out over the rows. The sums themselves are exact.

use super::{Gram, Standardized};
use crate::error::Result;

/// A Gram matrix of rounded entries. Its diagonal and its first row are as accurate as in `f32`.
pub(crate) struct IntegerGram {
    pub(crate) gram: Gram,
    /// For each column, a bound on the standard deviation of the rounding of an entry.
    pub(crate) noise: Vec<f64>,
}

impl IntegerGram {
    /// The usual noise beside the spread of a column.
    pub(crate) const RELATIVE_NOISE: f64 = 1.7e-4;

    /// Whether this processor gains by it. With AVX-512, `f32` is as quick.
    pub(crate) fn is_quicker() -> bool {
        #[cfg(target_arch = "x86_64")]
        return matches!(pulp::Arch::new(), pulp::Arch::V3(_));
        #[cfg(not(target_arch = "x86_64"))]
        false
    }

    /// Of dense rows. A processor without AVX2 gets the matrix in `f32`, without noise.
    pub(crate) fn of(a: &Standardized) -> Result<Self> {
        #[cfg(target_arch = "x86_64")]
        if pulp::x86::V3::is_available() {
            return avx2::pass(a);
        }
        let gram = a.gram(a.width(), crate::matrix::Precision::Single, None)?;
        Ok(Self { gram, noise: vec![0.0; a.width()] })
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use faer::prelude::{Reborrow, ReborrowMut};

    use super::super::dots::{Dots, RUN_BYTES};
    use super::super::lane::avx::single_totals;
    use super::super::memory::{Ahead, Prefetcher};
    use super::super::{Block, Gram, Standardized, vector};
    use super::IntegerGram;
    use crate::error::Result;
    use crate::matrix::{Mut, Order, column, column_mut};

    /// Rows of a block. Two of them share each 32-bit word.
    const ROWS: usize = RUN_BYTES / 2;
    /// Rows that one turn of a tile's loop takes.
    const STEP: usize = 64;
    /// The norm of the entries that one lane sums, with room for their rounding. Its square is the
    /// largest 32-bit integer.
    const LANE_NORM: f32 = 46_300.0;
    const LARGEST_ENTRY: f32 = 32_760.0;
    /// A block's column below this size is zero beside a matrix scaled to a norm near 1.
    const NEGLIGIBLE: f32 = 1e-17;

    struct Sums {
        gram: Gram,
        /// Each column's product with the first, and with itself, before rounding.
        exact: Vec<[f64; 2]>,
        largest_units: Vec<f64>,
    }

    pub(super) fn pass(a: &Standardized) -> Result<IntegerGram> {
        let width = a.width();
        let Sums { mut gram, exact, largest_units } = a.gram_split::<f32>(width, ROWS).sum(
            || {
                let (exact, largest_units) = (vec![[0.0; 2]; width], vec![0.0; width]);
                let sums = Sums { gram: Gram::zeros(width, width)?, exact, largest_units };
                Ok((Block::<f32>::new(ROWS, width, Order::ColumnMajor)?, sums))
            },
            |block, sums, range| {
                let mut block = block.rows(range.len().next_multiple_of(STEP));
                let (filled, mut padding) = block.rb_mut().split_at_row_mut(range.len());
                padding.fill(0.0);
                let random = fastrand::Rng::with_seed(range.start as u64);
                let ahead = a.load(range, filled, width / 3);
                // SAFETY: the caller found AVX2 and FMA.
                unsafe { sums.add_block(block, random, ahead) };
                Ok(())
            },
            |sums, more| {
                sums.gram.add(more.gram);
                vector::add_scaled(sums.exact.as_flattened_mut(), 1.0, more.exact.as_flattened());
                sums.note_units(&more.largest_units);
            },
        )?;
        for (j, [with_first, square]) in exact.into_iter().enumerate() {
            (gram.upper[(0, j)], gram.upper[(j, j)]) = (with_first, square);
        }
        Ok(IntegerGram { gram, noise: largest_units.iter().map(|unit| unit / 2.0).collect() })
    }

    impl Sums {
        fn note_units(&mut self, units: &[f64]) {
            self.largest_units
                .iter_mut()
                .zip(units)
                .for_each(|(most, &unit)| *most = most.max(unit));
        }

        #[target_feature(enable = "avx2,fma")]
        fn add_block(&mut self, mut block: Mut<f32>, mut random: fastrand::Rng, ahead: Ahead) {
            let first = column(block.rb(), 0).to_vec();
            let mut units = vec![0.0; block.ncols()];
            for (j, unit) in units.iter_mut().enumerate() {
                let entries = column_mut(block.rb_mut(), j);
                let (sums, scale) = measure(entries, &first);
                vector::add_scaled(&mut self.exact[j], 1.0, &sums);
                pack(entries, scale, &mut random);
                *unit = if scale > 0.0 { f64::from(scale).recip() } else { 0.0 };
            }
            self.note_units(&units);
            let words = block.rb().subrows(0, block.nrows() / 2);
            let out = self.gram.upper.mat_mut();
            Dots { out, x: words, y: words, sign: 1.0, upper: true, ahead }.tiles(
                STEP / 2,
                // SAFETY: `tiles` passes columns of this length, which is a multiple of the step.
                |xs, ys, length, prefetcher| unsafe { tile(xs, ys, length, prefetcher) },
                |i, j| units[i] * units[j],
            );
        }
    }

    /// A column's products with the first and with itself, and the largest scale that it can take.
    #[target_feature(enable = "avx2,fma")]
    fn measure(entries: &[f32], first: &[f32]) -> ([f64; 2], f32) {
        let [mut products, mut squares, mut sizes] = [[_mm256_setzero_ps(); 2]; 3];
        for (pair, first) in entries.as_chunks::<16>().0.iter().zip(first.as_chunks::<16>().0) {
            let [pair, first]: [[__m256; 2]; 2] = [pulp::cast(*pair), pulp::cast(*first)];
            for k in 0..2 {
                products[k] = _mm256_fmadd_ps(pair[k], first[k], products[k]);
                squares[k] = _mm256_fmadd_ps(pair[k], pair[k], squares[k]);
                sizes[k] = _mm256_max_ps(sizes[k], _mm256_andnot_ps(_mm256_set1_ps(-0.0), pair[k]));
            }
        }
        let totals: [f64; 4] = pulp::cast(single_totals(pulp::cast([products, squares])));
        let largest =
            |lanes: __m256| pulp::cast::<_, [f32; 8]>(lanes).into_iter().fold(0.0, f32::max);
        let norm = largest(_mm256_add_ps(squares[0], squares[1])).sqrt();
        let size = largest(_mm256_max_ps(sizes[0], sizes[1]));
        let scale =
            if size < NEGLIGIBLE { 0.0 } else { (LANE_NORM / norm).min(LARGEST_ENTRY / size) };
        ([totals[0] + totals[1], totals[2] + totals[3]], scale)
    }

    /// Rounds the scaled entries, and writes them in pairs over the first half of the column.
    #[target_feature(enable = "avx2,fma")]
    fn pack(entries: &mut [f32], scale: f32, random: &mut fastrand::Rng) {
        // Sixteen random bits are added to sixteen bits of fraction, which are then dropped.
        let (scale, low_half) = (_mm256_set1_ps(scale * 65_536.0), _mm256_set1_epi32(0xffff));
        let seeds: [u64; 4] = std::array::from_fn(|_| random.u64(1..));
        let (mut bits, vectors): (__m256i, _) = (pulp::cast(seeds), entries.as_chunks_mut::<8>().0);
        for at in 0..vectors.len() / 2 {
            // Marsaglia's xorshift, in each lane.
            bits = _mm256_xor_si256(bits, _mm256_slli_epi64::<13>(bits));
            bits = _mm256_xor_si256(bits, _mm256_srli_epi64::<7>(bits));
            bits = _mm256_xor_si256(bits, _mm256_slli_epi64::<17>(bits));
            let fixed =
                |at: usize| _mm256_cvtps_epi32(_mm256_mul_ps(pulp::cast(vectors[at]), scale));
            let low = _mm256_add_epi32(fixed(2 * at), _mm256_and_si256(bits, low_half));
            let high = _mm256_add_epi32(fixed(2 * at + 1), _mm256_srli_epi32::<16>(bits));
            vectors[at] =
                pulp::cast(_mm256_blend_epi16::<0xaa>(_mm256_srli_epi32::<16>(low), high));
        }
    }

    /// # Safety
    ///
    /// `length` words must be readable from each pointer, a multiple of half a step.
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    unsafe fn tile(
        xs: [*const f32; 2],
        ys: [*const f32; 6],
        length: usize,
        prefetcher: &mut Prefetcher,
    ) -> [[f64; 6]; 2] {
        let mut sums = [[_mm256_setzero_si256(); 6]; 2];
        for first in (0..length).step_by(STEP / 2) {
            for at in [first, first + 8, first + 16, first + 24] {
                // SAFETY: every read ends at or before `length`.
                let read =
                    |column: *const f32| unsafe { _mm256_loadu_si256(column.add(at).cast()) };
                let x = [read(xs[0]), read(xs[1])];
                for j in 0..6 {
                    let y = read(ys[j]);
                    for i in 0..2 {
                        sums[i][j] = _mm256_add_epi32(sums[i][j], _mm256_madd_epi16(x[i], y));
                        keep_in_place(&mut sums[i][j]);
                    }
                }
            }
            prefetcher.step();
        }
        let groups: [[__m256i; 4]; 3] = pulp::cast(sums);
        let totals = |[a, b, c, d]: [__m256i; 4]| {
            let [a, b] = [_mm256_cvtepi32_ps(a), _mm256_cvtepi32_ps(b)];
            single_totals([a, b, _mm256_cvtepi32_ps(c), _mm256_cvtepi32_ps(d)])
        };
        pulp::cast([totals(groups[0]), totals(groups[1]), totals(groups[2])])
    }

    /// Integer sums may be reordered, and the compiler's order needs more registers than there are.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn keep_in_place(sum: &mut __m256i) {
        // SAFETY: there is no instruction, so nothing changes.
        unsafe {
            std::arch::asm!("/* {0} */", inout(ymm_reg) * sum, options(nostack, preserves_flags))
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Matrix, Precision};

    /// Few distinct values, repeated rows and outliers are what plain rounding gets wrong.
    #[test]
    fn errors_stay_within_the_noise_on_any_texture() {
        let (rows, cols, mut random) = (50_021, 15, fastrand::Rng::with_seed(1));
        let x = Matrix::from_fn(rows, cols, |i, j| match j % 5 {
            0 => random.f64() - 0.5,
            1 => [0.1, 0.7][usize::from(random.f64() < 0.3)],
            2 => (i % 3) as f64 * 1e-3 + 0.3,
            3 => (12.0 * random.f64().powi(50)).exp(),
            _ => f64::from(i == 77 * j),
        });
        let a = Standardized::plain((&x).into());
        let IntegerGram { gram, noise } = IntegerGram::of(&a).unwrap();
        let exact = a.gram(cols, Precision::Double, None).unwrap().upper;
        let norm = |j: usize| exact[(j, j)].sqrt();
        for (i, j) in (0..cols).flat_map(|j| (0..=j).map(move |i| (i, j))) {
            let deviation = (noise[i] * norm(j)).hypot(noise[j] * norm(i));
            let rounding = if i == 0 || i == j { 16.0 } else { 1.0 } * f64::from(f32::EPSILON);
            let allowed = 4.0 * deviation + rounding * norm(i) * norm(j);
            assert!((gram.upper[(i, j)] - exact[(i, j)]).abs() <= allowed, "entry ({i}, {j})");
            assert!(noise[j] <= 2e-5 * norm(j));
        }
    }
}
