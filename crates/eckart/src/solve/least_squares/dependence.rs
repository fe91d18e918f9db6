//! The rank of a regression, the columns that depend on each other, and the solution of least norm.

use crate::error::{Error, Result};
use crate::factor::triangular::{self, Norms};
use crate::factor::{
    Householder, INPUT_ROUNDINGS, Trapezoid, Vectors, WORKING_ROUNDINGS, pivot_order, svd,
    zero_roundings,
};
use crate::kernel::{multiply, vector};
use crate::matrix::{Matrix, Precision, Ref, column};

/// An estimated smallest singular value this far above the cut-off settles the rank without an SVD.
const CERTAINLY_INDEPENDENT: f64 = 100.0;
/// When noise can reach this size in a relation, it cannot be told from the real entries.
const BLURRED: f64 = 1e-2;
/// Refitting dependent columns may take this many operations, besides a few cubes of the rank.
const REFIT_FLOPS: f64 = 1e9;

/// The singular value below which columns of unit norm are dependent.
pub(super) fn rank_cutoff(precision: Precision, short: usize, largest: f64) -> f64 {
    2.0 * INPUT_ROUNDINGS * precision.epsilon() + zero_roundings(short) * f64::EPSILON * largest
}

/// A least-squares problem restated on independent columns.
pub(super) struct Basis {
    pub(super) independent: Vec<usize>,
    /// The factor of the independent columns and the targets.
    pub(super) trapezoid: Trapezoid,
    /// Of the independent columns, each divided by its uncentred norm.
    pub(super) norms: Norms,
    /// Each other column, as a combination of the independent ones.
    relations: Vec<(usize, Vec<f64>)>,
    groups: Vec<Group>,
    features: usize,
}

/// Columns that are tied together by dependencies, and to no others.
struct Group {
    /// Places in [`Basis::independent`].
    places: Vec<usize>,
    columns: Vec<usize>,
    /// Turns coefficients at `places` into those of least norm on `columns` with the same fit.
    sharing: Matrix,
}

impl Basis {
    /// `norms` are the columns' uncentred norms, and a column was multiplied by its entry of
    /// `scales` to get here. The norm to minimize is that of the coefficients before scaling.
    pub(super) fn new(
        all: Trapezoid,
        norms: &[f64],
        scales: &[f64],
        precision: Precision,
    ) -> Result<Self> {
        let features = all.lead();
        let unit_columns = |r: Ref, columns: &[usize]| {
            let size = |j: usize| if norms[columns[j]] > 0.0 { norms[columns[j]] } else { 1.0 };
            Matrix::copy_of(r).map(|mut r| {
                r.scale_columns(|j| size(j).recip());
                r
            })
        };
        let mut order: Vec<usize> = (0..features).collect();
        let unit = unit_columns(all.r(), &order)?;
        if unit.rows() == features {
            let norms = Norms::of(unit.mat());
            if norms.inverse
                * rank_cutoff(precision, features, norms.forward)
                * CERTAINLY_INDEPENDENT
                < 1.0
            {
                let (independent, relations, groups) = (order, Vec::new(), Vec::new());
                return Ok(Self {
                    independent,
                    trapezoid: all,
                    norms,
                    relations,
                    groups,
                    features,
                });
            }
        }
        let values = svd(unit.clone(), Vectors::None)?.values;
        let cutoff = rank_cutoff(precision, values.len(), values.first().copied().unwrap_or(0.0));
        let rank = values.iter().take_while(|&&value| value > cutoff).count();
        if rank < features {
            order = pivot_order(unit)?;
        }
        let columns: Vec<usize> =
            order.iter().copied().chain(features..all.factor.cols()).collect();
        let Trapezoid { factor, residual_norms } =
            all.refactored(all.factor.select_columns(&columns), rank)?;
        let kept: Vec<usize> = (0..rank).chain(features..factor.cols()).collect();
        let residual_norms = residual_norms[features - rank..].to_vec();
        let trapezoid = Trapezoid { factor: factor.select_columns(&kept), residual_norms };
        let relations = relations(trapezoid.r(), factor.mat().get(.., rank..features), cutoff)?;
        Ok(Self {
            groups: groups(&relations, &order, scales)?,
            relations: (rank..features).map(|j| (order[j], relations.column(j - rank))).collect(),
            norms: Norms::of(unit_columns(trapezoid.r(), &order)?.mat()),
            independent: order[..rank].to_vec(),
            trapezoid,
            features,
        })
    }

    /// The columns that take part in a dependency, ascending.
    pub(super) fn collinear(&self) -> Vec<usize> {
        let mut columns: Vec<usize> =
            self.groups.iter().flat_map(|group| group.columns.clone()).collect();
        columns.sort_unstable();
        columns
    }

    /// Whether `Σ weight(j) · coefficient[j]` is the same for all solutions with the same fit.
    pub(super) fn determines(&self, weight: impl Fn(usize) -> f64) -> bool {
        /// Far above the noise in the relations, and far below a real dependence on the weights.
        const MISMATCH: f64 = 1e-5;
        let largest = (0..self.features).map(|j| weight(j).abs()).fold(0.0, f64::max);
        self.relations.iter().all(|(column, relation)| {
            let terms =
                self.independent.iter().zip(relation).map(|(&j, factor)| factor * weight(j));
            (terms.sum::<f64>() - weight(*column)).abs() <= MISMATCH * largest
        })
    }

    /// The relative error that rounding in the relations adds to the solution of least norm. It is
    /// magnified where one dependency ties together columns in very different units.
    pub(super) fn sharing_error(&self, scales: &[f64]) -> f64 {
        let tied = self.groups.iter().filter(|group| !group.places.is_empty());
        let ratios = tied
            .map(|group| scales[group.columns[group.columns.len() - 1]] / scales[group.columns[0]]);
        WORKING_ROUNDINGS / 2.0 * f64::EPSILON * self.norms.inverse * ratios.fold(0.0, f64::max)
    }

    /// The coefficients of least norm on all columns that fit as these on the independent ones do.
    pub(super) fn share(&self, independent: &Matrix) -> Result<Matrix> {
        let count = independent.cols();
        let mut all = Matrix::zeros(self.features, count)?;
        let mut put = |rows: &[usize], values: &Matrix| {
            (0..count).for_each(|k| {
                rows.iter().enumerate().for_each(|(i, &j)| all[(j, k)] = values[(i, k)])
            });
        };
        put(&self.independent, independent);
        for group in &self.groups {
            let own = Matrix::from_fn(group.places.len(), count, |i, k| {
                independent[(group.places[i], k)]
            });
            put(&group.columns, &multiply(group.sharing.mat(), own.mat())?);
        }
        Ok(all)
    }
}

/// `T` with `dependent = R T`. Entries that are only noise are made zero: they would name columns
/// that take no part, and let a column in small units leak into the solution of least norm.
fn relations(r: Ref, dependent: Ref, cutoff: f64) -> Result<Matrix> {
    let mut relations = Matrix::copy_of(dependent)?;
    triangular::solve(r, relations.mat_mut());
    let inverse = triangular::inverse(r)?;
    let sensitivities = triangular::row_norms(&inverse);
    if vector::max_abs(&sensitivities) * cutoff > BLURRED {
        return Ok(relations);
    }
    let mut budget = REFIT_FLOPS + 8.0 * (r.nrows() as f64).powi(3);
    for j in 0..relations.cols() {
        let (relation, target) = (relations.col(j), dependent.subcols(j, 1));
        let noise = cutoff * vector::norm(relation).hypot(1.0);
        let matters = |i: &usize| relation[*i].abs() > noise * sensitivities[*i];
        let involved: Vec<usize> = (0..r.nrows()).filter(matters).collect();
        if involved.len() == r.nrows() {
            continue;
        }
        let cleaned = |values: Vec<f64>| {
            let (mut cleaned, mut misfit) =
                (Matrix::zeros(r.nrows(), 1)?, Matrix::copy_of(target)?);
            for (&i, value) in involved.iter().zip(values) {
                cleaned[(i, 0)] = value;
                vector::add_scaled(misfit.values_mut(), -value, column(r, i));
            }
            Ok::<_, Error>((vector::norm(misfit.as_slice()) <= noise).then_some(cleaned))
        };
        let mut best = cleaned(involved.iter().map(|&i| relation[i]).collect())?;
        // Noise in the other entries can be large and cancel, so that dropping some of it shows.
        if best.is_none() && budget > 0.0 {
            budget -= 2.0 * r.nrows() as f64 * (involved.len() as f64).powi(2);
            best = cleaned(refit(r, &involved, target)?)?;
        }
        best.inspect(|best| relations.col_mut(j).copy_from_slice(best.as_slice()));
    }
    Ok(relations)
}

/// The least-squares coefficients of `target` on some columns of `r`.
fn refit(r: Ref, columns: &[usize], target: Ref) -> Result<Vec<f64>> {
    let entry = |i, k: usize| columns.get(k).map_or(target[(i, 0)], |&j| r[(i, j)]);
    let fit = Trapezoid::of(Matrix::from_fn(r.nrows(), columns.len() + 1, entry), columns.len())?;
    let mut coefficients = Matrix::copy_of(fit.c())?;
    triangular::solve(fit.r(), coefficients.mat_mut());
    Ok(coefficients.into_vec())
}

/// The connected groups of the relations. `order` lists the independent columns, then the others.
fn groups(relations: &Matrix, order: &[usize], scales: &[f64]) -> Result<Vec<Group>> {
    let (rank, count) = (relations.rows(), relations.cols());
    let (mut seen, mut groups) = (vec![false; rank + count], Vec::new());
    for start in rank..rank + count {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let (mut members, mut visited) = (vec![start], 0);
        while let Some(&member) = members.get(visited) {
            visited += 1;
            for other in if member < rank { rank..rank + count } else { 0..rank } {
                if !seen[other] && relations[(member.min(other), member.max(other) - rank)] != 0.0 {
                    seen[other] = true;
                    members.push(other);
                }
            }
        }
        groups.push(Group::new(members, relations, order, scales)?);
    }
    Ok(groups)
}

impl Group {
    /// Equal fits have equal `Wᵀx` for the unscaled coefficients `x` and `W = [I; Tᵀ] / scales`.
    /// With `W = Q R`, the shortest is `Q R⁻ᵀ` times that. The rows of `W` differ as much as the
    /// columns' units do, so they are sorted and the QR is pivoted (Cox and Higham, 1998).
    fn new(
        mut members: Vec<usize>,
        relations: &Matrix,
        order: &[usize],
        scales: &[f64],
    ) -> Result<Self> {
        let rank = relations.rows();
        members.sort_by(|&a, &b| scales[order[a]].total_cmp(&scales[order[b]]).then(a.cmp(&b)));
        let columns: Vec<usize> = members.iter().map(|&member| order[member]).collect();
        let size = |i: usize| scales[columns[0]] / scales[columns[i]];
        let places: Vec<usize> = members.iter().copied().filter(|&member| member < rank).collect();
        let w = Matrix::from_fn(members.len(), places.len(), |i, k| {
            match members[i].checked_sub(rank) {
                None => f64::from(members[i] == places[k]) * size(i),
                Some(j) => relations[(places[k], j)] * size(i),
            }
        });
        let pivots = pivot_order(w.clone())?;
        let qr = Householder::new(w.select_columns(&pivots), places.len())?;
        let mut transpose = qr.q(places.len())?.transposed();
        triangular::solve(qr.r.mat(), transpose.mat_mut());
        let mut sharing = transpose.transposed();
        sharing.scale_rows(size);
        Ok(Self { places: pivots.iter().map(|&k| places[k]).collect(), columns, sharing })
    }
}
