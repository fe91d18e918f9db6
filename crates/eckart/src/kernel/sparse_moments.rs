//! The mean and spread of the columns of a sparse matrix, from its stored entries alone.

use super::scaling::safe_squares;
use super::{Extended, Moments, Split, vector};
use crate::error::Result;
use crate::matrix::{Order, Precision, Real, Rows, Sparse, SparseIndex, with_arrays, zeroed};

/// A column whose mean's square is above this share of its mean square has a variance that the
/// difference of the two would blur.
const LARGE_MEAN: f64 = 0.8;
/// The same for `f32` input, whose sums in `f64` have digits to spare.
const LARGE_SINGLE_MEAN: f64 = 0.999;

/// One pass over the stored entries, and a second, about the means, if any column needs it.
pub(super) fn sparse_moments(sparse: Sparse, weights: Option<&[f64]>) -> Result<Moments> {
    let rows = Rows { features: sparse.into(), targets: None, weights };
    let mut moments = Moments::empty(rows);
    let total = moments.weight.max(f64::MIN_POSITIVE);
    let weight = |i: usize| rows.weight(i);
    let first = fold_entries(sparse, |i, _, value| {
        let weighted = weight(i) * value;
        [weighted, weighted.abs(), weighted * value, 0.0]
    })?;
    if !first.iter().all(|sums| sums[1].is_finite()) {
        return Err(rows.explain_non_finite("the sum of a column"));
    }
    let large =
        if sparse.precision() == Precision::Single { LARGE_SINGLE_MEAN } else { LARGE_MEAN };
    let settled = |&[sum, size, squares, _]: &[f64; 4]| {
        size == 0.0
            || safe_squares(Precision::Double).contains(&squares)
                && sum / total * sum <= large * squares
    };
    if first.iter().all(settled) {
        for [sum, _, squares, _] in first {
            moments.push((sum / total).into(), (squares - sum / total * sum).sqrt());
        }
        return Ok(moments);
    }
    let frames: Vec<_> = first
        .iter()
        .map(|[sum, size, ..]| (sum / total, vector::normalizer(size / total)))
        .collect();
    let second = fold_entries(sparse, |i, j, value| {
        let (weight, distance) = (weight(i), (value - frames[j].0) * frames[j].1);
        [f64::from(weight > 0.0), weight, weight * distance, weight * distance * distance]
    })?;
    let counted = (0..sparse.rows()).filter(|&i| weight(i) > 0.0).count() as f64;
    for ((origin, scale), [count, present, sum, squares]) in frames.into_iter().zip(second) {
        // Counting makes a full column exact, where the difference of two weights would not be.
        let missing = if count == counted { 0.0 } else { (total - present).max(0.0) };
        let zero = -origin * scale;
        let (sum, squares) = (sum + missing * zero, squares + missing * zero * zero);
        let spread = (squares - sum * sum / total).max(0.0).sqrt();
        moments.push(Extended::sum(origin, sum / total / scale), spread / scale);
    }
    Ok(moments)
}

/// Adds up, for each column, the `terms(row, column, value)` of its non-zero entries.
/// Duplicates are merged first.
fn fold_entries(
    sparse: Sparse,
    terms: impl Fn(usize, usize, f64) -> [f64; 4] + Sync,
) -> Result<Vec<[f64; 4]>> {
    const LINES: usize = 256;
    let (cols, by_rows) = (sparse.cols(), sparse.order == Order::RowMajor);
    let flops_each = 100.0 * sparse.stored() as f64 / sparse.lines.max(1) as f64;
    let merged_length = if sparse.sorted { 0 } else { sparse.line_length as u128 };
    Split::new(sparse.lines, LINES, flops_each, 32 * cols).sum(
        || Ok((zeroed::<f64>(merged_length)?, zeroed(cols as u128)?)),
        |merged, sums: &mut Vec<[f64; 4]>, lines| {
            let (merged, sums) = (&mut merged[..], &mut sums[..]);
            with_arrays!(sparse, |offsets, indices, values| for line in lines {
                let span = offsets[line].position()..offsets[line + 1].position();
                let entries = indices[span.clone()].iter().zip(&values[span]);
                let entries = entries.map(|(index, value)| (index.position(), value.to_f64()));
                if !sparse.sorted {
                    entries.clone().for_each(|(index, value)| merged[index] += value);
                }
                for (index, value) in entries {
                    let (i, j) = if by_rows { (line, index) } else { (index, line) };
                    let value =
                        if sparse.sorted { value } else { std::mem::take(&mut merged[index]) };
                    if value != 0.0 {
                        let (old, new) = (sums[j], terms(i, j, value));
                        sums[j] = std::array::from_fn(|k| old[k] + new[k]);
                    }
                }
            });
            Ok(())
        },
        |sums, more| vector::add_scaled(sums.as_flattened_mut(), 1.0, more.as_flattened()),
    )
}
