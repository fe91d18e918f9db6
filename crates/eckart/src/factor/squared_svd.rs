//! The SVD of a large square matrix from the eigenvectors of `AᵀA`, which are much quicker to find
//! than a bidiagonal form.
//!
//! With those as `V`, the `R` of `A V = Q R` is diagonal but for rounding, which grows down the
//! rows as the singular values fall. The rows in which it is measured to be negligible are done.
//! The block below them gets an SVD of its own, which does not square it.

use super::cholesky::cholesky_upper;
use super::support::sort_descending;
use super::triangular::Norms;
use super::{Householder, Triplets, Vectors, svd, symmetric_eigen};
use crate::error::Result;
use crate::kernel::{Standardized, multiply, vector};
use crate::matrix::{Matrix, Precision};

/// A row is done when the rest of it is below this many roundings of `σ₁`, times `n`. LAPACK's
/// tests allow 50.
const DROPPED_ROUNDINGS: f64 = 0.5;
/// Squaring leaves singular values down to about this share of `σ₁` within that.
const REACH: f64 = 1e-3;
/// This route wins when at least this share of the values is within reach.
const WORTHWHILE_SHARE: f64 = 0.6;

/// Nothing if too much of the spectrum is too small. The largest entry must be near 1.
pub(super) fn by_squaring(a: &Matrix, vectors: Vectors) -> Result<Option<Triplets>> {
    let (m, n) = (a.rows(), a.cols());
    let gram = Standardized::plain(a.into()).gram(n, Precision::Double, None)?.symmetric();
    if !mostly_within_reach(gram.clone())? {
        return Ok(None);
    }
    let (_, mut v) = symmetric_eigen(gram, Vectors::Full)?;
    let qr = Householder::new(multiply(a.mat(), v.mat())?, n)?;
    let (mut u, r) = (qr.q(if vectors == Vectors::Full { m } else { n })?, &qr.r);

    let mut dropped = vec![0.0; n];
    (0..n).for_each(|j| dropped.iter_mut().zip(&r.col(j)[..j]).for_each(|(sum, x)| *sum += x * x));
    let allowed = DROPPED_ROUNDINGS * f64::EPSILON * n as f64 * r[(0, 0)].abs();
    let done = dropped.iter().take_while(|&&sum| sum <= allowed * allowed).count();
    if done < n / 4 {
        return Ok(None);
    }
    let mut values: Vec<f64> = (0..done).map(|j| r[(j, j)].abs()).collect();
    (0..done).for_each(|j| vector::scale(u.col_mut(j), r[(j, j)].signum()));

    let rest = svd(Matrix::copy_of(r.mat().get(done.., done..))?, Vectors::Thin)?;
    values.extend(rest.values);
    for (all, turn) in [(&mut u, rest.u), (&mut v, rest.v)] {
        let turned = multiply(all.mat().get(.., done..n), turn.mat())?;
        all.mat_mut().get_mut(.., done..n).copy_from(turned.mat());
    }
    sort_descending(&mut values, [&mut u, &mut v]);
    Ok(Some(Triplets { u, values, v }))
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
