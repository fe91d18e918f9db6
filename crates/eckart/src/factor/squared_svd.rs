//! The SVD of a large square matrix from the eigenvectors of `AᵀA`, which are much quicker to find
//! than a bidiagonal form.
//!
//! With those as `V`, the `R` of `A V = Q R` is diagonal but for rounding, which grows down the
//! rows as the singular values fall. Each such entry is removed by a pair of tiny rotations. They
//! commute to first order, so all are applied in one product. From the first row where they would
//! not be tiny, the rest of `R` gets an SVD of its own, which does not square it.

use super::cholesky::cholesky_upper;
use super::support::{holds, sort_descending};
use super::triangular::Norms;
use super::{Householder, Triplets, Vectors, svd, symmetric_eigen};
use crate::error::Result;
use crate::kernel::{Standardized, affine_map, allocate, multiply};
use crate::matrix::{Matrix, Order, Precision};

/// Up to this angle a rotation's second-order term, and its error in `f32`, are at rounding level.
const TINY_ANGLE: f64 = 1e-7;
/// Entries that cannot be rotated away are dropped, up to this many `√n` roundings of `σ₁` a row.
const DROPPED_ROUNDINGS: f64 = 6.0;
/// The angles stay tiny for singular values down to about this share of `σ₁`.
const REACH: f64 = 1e-3;
/// This route wins when at least this share of the values is within reach.
const WORTHWHILE_SHARE: f64 = 0.6;

/// Nothing if too much of the spectrum is too small, or the result fails its check. The largest
/// entry must be near 1.
pub(super) fn by_squaring(a: &Matrix, vectors: Vectors) -> Result<Option<Triplets>> {
    let (m, n) = (a.rows(), a.cols());
    let gram = Standardized::plain(a.into()).gram(n, Precision::Double, None)?.symmetric();
    if !mostly_within_reach(gram.clone())? {
        return Ok(None);
    }
    let (_, mut v) = symmetric_eigen(gram, Vectors::Full)?;
    let qr = Householder::new(multiply(a.mat(), v.mat())?, n)?;
    let (mut u, mut r) = (qr.q(if vectors == Vectors::Full { m } else { n })?, qr.r);
    let signs: Vec<f64> = (0..n).map(|j| r[(j, j)].signum()).collect();
    r.scale_rows(|i| signs[i]);
    u.scale_columns(|j| signs.get(j).copied().unwrap_or(1.0));

    let mut values: Vec<f64> = (0..n).map(|j| r[(j, j)]).collect();
    let done = rows_within_reach(&r, &values);
    if done == 0 {
        return Ok(None);
    }
    rotate(
        &mut v,
        done,
        |i, j| angle_per_value(&r, &values, i, j).map_or(0.0, |x| x * values[i]),
        n,
    )?;
    rotate(
        &mut u,
        done,
        |i, j| angle_per_value(&r, &values, i, j).map_or(0.0, |x| x * values[j]),
        n,
    )?;

    let rest = svd(Matrix::copy_of(r.mat().get(done.., done..))?, Vectors::Thin)?;
    values[done..].copy_from_slice(&rest.values);
    for (all, turn) in [(&mut u, rest.u), (&mut v, rest.v)] {
        let turned = multiply(all.mat().get(.., done..n), turn.mat())?;
        all.mat_mut().get_mut(.., done..n).copy_from(turned.mat());
    }
    sort_descending(&mut values, [&mut u, &mut v]);
    Ok(holds(a.mat(), u.mat(), &values, v.mat())?.then_some(Triplets { u, values, v }))
}

/// Times `σᵢ`, the angle on the right that removes entry `(i, j)`; times `σⱼ`, that on the left.
/// Nothing if they are not tiny.
#[inline]
fn angle_per_value(r: &Matrix, values: &[f64], i: usize, j: usize) -> Option<f64> {
    let ratio = r.col(j)[i] / ((values[j] - values[i]) * (values[j] + values[i]));
    (ratio.abs() * values[i].max(values[j]) <= TINY_ANGLE).then_some(ratio)
}

fn rows_within_reach(r: &Matrix, values: &[f64]) -> usize {
    let mut dropped = vec![0.0; values.len()];
    for j in 0..values.len() {
        for i in (0..j).filter(|&i| angle_per_value(r, values, i, j).is_none()) {
            dropped[i] += r[(i, j)].powi(2);
        }
    }
    let allowed = DROPPED_ROUNDINGS * f64::EPSILON * (values.len() as f64).sqrt() * values[0];
    dropped.iter().take_while(|&&sum| sum <= allowed * allowed).count()
}

/// Multiplies the first `n` columns by `I + X`, where `X` is skew and has these angles above the
/// diagonal of its first `done` rows.
fn rotate(
    vectors: &mut Matrix,
    done: usize,
    angle: impl Fn(usize, usize) -> f64,
    n: usize,
) -> Result<()> {
    const STRIP: usize = 32;
    let mut skew = allocate::<f32>(n, n, Order::ColumnMajor)?;
    for first in (0..done).step_by(STRIP) {
        for j in first..n {
            for i in first..j.min(done).min(first + STRIP) {
                let angle = angle(i, j) as f32;
                (skew[(i, j)], skew[(j, i)]) = (angle, -angle);
            }
        }
    }
    let transpose = vectors.view().column_range(0..n).transposed();
    let change = affine_map::<f32>(skew.view().transposed(), None, transpose, None)?;
    vectors
        .values_mut()
        .iter_mut()
        .zip(change.as_slice())
        .for_each(|(x, &change)| *x += f64::from(change));
    Ok(())
}

/// The pivots of a Cholesky factor are spread much as the singular values are.
fn mostly_within_reach(mut gram: Matrix) -> Result<bool> {
    let n = gram.rows();
    let shift = f64::EPSILON.sqrt() * REACH * (0..n).map(|j| gram[(j, j)]).sum::<f64>();
    (0..n).for_each(|j| gram[(j, j)] += shift);
    let Ok(r) = cholesky_upper(gram)? else { return Ok(false) };
    let least = REACH * Norms::of(r.mat()).forward;
    Ok((0..n).filter(|&j| r[(j, j)] >= least).count() as f64 >= WORTHWHILE_SHARE * n as f64)
}
