//! The pass behind [`IntegerGram`], for AVX2 and for AVX-512 with VNNI.

use std::arch::asm;
use std::arch::x86_64::*;

use faer::prelude::{Reborrow, ReborrowMut};
use pulp::x86::{V3, V4};
use pulp::{Arch, Simd, cast};

use super::dots::{Dots, RUN_BYTES};
use super::lane::{Lane, tile_totals};
use super::memory::{Ahead, Prefetcher};
use super::simd::arch;
use super::{Block, Gram, IntegerGram, Standardized, vector};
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

/// Nothing where `f32` is as quick, as it is with AVX-512 alone.
pub(super) fn pass_here() -> Option<fn(&Standardized) -> Result<IntegerGram>> {
    // SAFETY: each instruction set, and VNNI, was just found.
    unsafe {
        match arch() {
            Arch::V3(_) => Some(|a| pass::<_, 2>(V3::new_unchecked(), a)),
            Arch::V4(_) if is_x86_feature_detected!("avx512vnni") => {
                Some(|a| pass::<_, 4>(V4::new_unchecked(), a))
            }
            _ => None,
        }
    }
}

/// Operations on words of 32 bits that pulp lacks.
trait Words: Simd {
    fn nearest(self, x: Self::f32s) -> Self::u32s;
    fn to_single(self, x: Self::u32s) -> Self::f32s;
    /// Adds the products of the two signed halves of each word.
    ///
    /// # Safety
    ///
    /// With AVX-512, the processor must have VNNI.
    unsafe fn add_products(sum: Self::u32s, x: Self::u32s, y: Self::u32s) -> Self::u32s;
}

impl Words for V3 {
    #[inline(always)]
    fn nearest(self, x: Self::f32s) -> Self::u32s {
        cast(self.avx._mm256_cvtps_epi32(cast(x)))
    }

    #[inline(always)]
    fn to_single(self, x: Self::u32s) -> Self::f32s {
        cast(self.avx._mm256_cvtepi32_ps(cast(x)))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn add_products(sum: Self::u32s, x: Self::u32s, y: Self::u32s) -> Self::u32s {
        let mut sum = _mm256_add_epi32(cast(sum), _mm256_madd_epi16(cast(x), cast(y)));
        // Integer sums may be reordered, and the compiler's order runs out of registers.
        // SAFETY: there is no instruction, so nothing changes.
        unsafe { asm!("/* {0} */", inout(ymm_reg) sum, options(nostack, preserves_flags)) };
        cast(sum)
    }
}

impl Words for V4 {
    #[inline(always)]
    fn nearest(self, x: Self::f32s) -> Self::u32s {
        cast(self.avx512f._mm512_cvtps_epi32(cast(x)))
    }

    #[inline(always)]
    fn to_single(self, x: Self::u32s) -> Self::f32s {
        cast(self.avx512f._mm512_cvtepi32_ps(cast(x)))
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    unsafe fn add_products(sum: Self::u32s, x: Self::u32s, y: Self::u32s) -> Self::u32s {
        let [mut sum, x, y]: [__m512i; 3] = cast([sum, x, y]);
        // The intrinsic would need the whole pass compiled once more, for VNNI.
        // SAFETY: the caller found VNNI, and the instruction changes only the sum.
        unsafe {
            asm!(
                "vpdpwssd {0}, {1}, {2}", inout(zmm_reg) sum, in(zmm_reg) x, in(zmm_reg) y,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        cast(sum)
    }
}

struct Sums {
    gram: Gram,
    /// Each column's product with the first, and with itself, before rounding.
    exact: Vec<[f64; 2]>,
    largest_units: Vec<f64>,
}

/// In tiles of `I × 6` columns.
///
/// # Safety
///
/// As for [`Words::add_products`].
unsafe fn pass<S: Words, const I: usize>(simd: S, a: &Standardized) -> Result<IntegerGram> {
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
            simd.vectorize(
                #[inline(always)]
                // SAFETY: the caller's promise.
                || unsafe { sums.add_block::<S, I>(simd, block, random, ahead) },
            );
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
        self.largest_units.iter_mut().zip(units).for_each(|(most, &unit)| *most = most.max(unit));
    }

    /// # Safety
    ///
    /// As for [`Words::add_products`].
    #[inline(always)]
    unsafe fn add_block<S: Words, const I: usize>(
        &mut self,
        simd: S,
        mut block: Mut<f32>,
        mut random: fastrand::Rng,
        ahead: Ahead,
    ) {
        let first = column(block.rb(), 0).to_vec();
        let seeds: [u32; 16] = std::array::from_fn(|_| random.u32(1..));
        let (mut units, mut bits) = (vec![0.0; block.ncols()], S::as_simd_u32s(&seeds).0[0]);
        for (j, unit) in units.iter_mut().enumerate() {
            let entries = S::as_mut_simd_f32s(column_mut(block.rb_mut(), j)).0;
            let (sums, scale) = measure(simd, entries, S::as_simd_f32s(&first).0);
            vector::add_scaled(&mut self.exact[j], 1.0, &sums);
            bits = pack(simd, entries, scale, bits);
            *unit = if scale > 0.0 { f64::from(scale).recip() } else { 0.0 };
        }
        self.note_units(&units);
        let words = block.rb().subrows(0, block.nrows() / 2);
        let out = self.gram.upper.mat_mut();
        Dots { out, x: words, y: words, sign: 1.0, upper: true, ahead }.tiles::<I, 6>(
            STEP / 2,
            #[inline(always)]
            // SAFETY: `tiles` passes columns of this length, which is a multiple of the step.
            |xs, ys, length, prefetcher| unsafe { tile(simd, xs, ys, length, prefetcher) },
            |i, j| units[i] * units[j],
        );
    }
}

/// A column's products with the first and with itself, and the largest scale that it can take.
#[inline(always)]
fn measure<S: Simd>(simd: S, entries: &[S::f32s], first: &[S::f32s]) -> ([f64; 2], f32) {
    let [mut products, mut squares, mut sizes] = [[simd.splat_f32s(0.0); 2]; 3];
    for (pair, first) in entries.as_chunks::<2>().0.iter().zip(first.as_chunks::<2>().0) {
        for k in 0..2 {
            products[k] = simd.mul_add_e_f32s(pair[k], first[k], products[k]);
            squares[k] = simd.mul_add_e_f32s(pair[k], pair[k], squares[k]);
            sizes[k] = simd.max_f32s(sizes[k], simd.abs_f32s(pair[k]));
        }
    }
    let totals = f32::totals(simd, [products[0], products[1], squares[0], squares[1]]);
    let norm = simd.reduce_max_f32s(simd.add_f32s(squares[0], squares[1])).sqrt();
    let size = simd.reduce_max_f32s(simd.max_f32s(sizes[0], sizes[1]));
    let scale = if size < NEGLIGIBLE { 0.0 } else { (LANE_NORM / norm).min(LARGEST_ENTRY / size) };
    ([totals[0] + totals[1], totals[2] + totals[3]], scale)
}

/// Rounds the scaled entries, and writes them in pairs over the first half of the column. It takes
/// and returns the state of a random generator in each lane.
#[inline(always)]
fn pack<S: Words>(simd: S, entries: &mut [S::f32s], scale: f32, mut bits: S::u32s) -> S::u32s {
    // Sixteen random bits are added to sixteen bits of fraction, which are then dropped.
    let (scale, half) = (simd.splat_f32s(scale * 65_536.0), simd.splat_u32s(16));
    let (low_half, high_half) = (simd.splat_u32s(0xffff), simd.splat_u32s(0xffff_0000));
    for at in 0..entries.len() / 2 {
        // Marsaglia's xorshift.
        bits = simd.xor_u32s(bits, simd.wrapping_dyn_shl_u32s(bits, simd.splat_u32s(13)));
        bits = simd.xor_u32s(bits, simd.wrapping_dyn_shr_u32s(bits, simd.splat_u32s(17)));
        bits = simd.xor_u32s(bits, simd.wrapping_dyn_shl_u32s(bits, simd.splat_u32s(5)));
        let low = simd.nearest(simd.mul_f32s(entries[2 * at], scale));
        let high = simd.nearest(simd.mul_f32s(entries[2 * at + 1], scale));
        let low = simd.add_u32s(low, simd.and_u32s(bits, low_half));
        let high = simd.add_u32s(high, simd.wrapping_dyn_shr_u32s(bits, half));
        let (low, high) = (simd.wrapping_dyn_shr_u32s(low, half), simd.and_u32s(high, high_half));
        entries[at] = cast(simd.or_u32s(low, high));
    }
    bits
}

/// # Safety
///
/// As for [`Words::add_products`]; and `length` words must be readable from each pointer, a
/// multiple of half a step.
#[inline(always)]
unsafe fn tile<S: Words, const I: usize>(
    simd: S,
    xs: [*const f32; I],
    ys: [*const f32; 6],
    length: usize,
    prefetcher: &mut Prefetcher,
) -> [[f64; 6]; I] {
    let mut sums = [[simd.splat_u32s(0); 6]; I];
    for first in (0..length).step_by(STEP / 2) {
        for vector in 0..STEP / 2 / S::U32_LANES {
            // SAFETY: every read ends at or before `length`, and the rest is the caller's promise.
            unsafe {
                let read = |column: *const f32| {
                    column.add(first).cast::<S::u32s>().add(vector).read_unaligned()
                };
                let x = xs.map(read);
                for j in 0..6 {
                    let y = read(ys[j]);
                    for i in 0..I {
                        sums[i][j] = S::add_products(sums[i][j], x[i], y);
                    }
                }
            }
        }
        prefetcher.step();
    }
    let mut singles = [[simd.splat_f32s(0.0); 6]; I];
    for i in 0..I {
        for j in 0..6 {
            singles[i][j] = simd.to_single(sums[i][j]);
        }
    }
    tile_totals::<S, f32, I, 6>(simd, singles)
}
