//! The first half of a trace: the subspaces, the fit, and two routes to its coefficients.

use serde::Serialize;

use crate::echelon::{null_space_basis, reduced_row_echelon};
use crate::elimination::{back_substitution, determinant, inverse, solve_linear_system};
use crate::least_squares::{least_squares_qr, project_onto_column_space};
use crate::orthogonal::{Qr, Variant, orthogonal_coordinates, qr_decomposition};
use crate::vectors::{difference, inner, largest_magnitude, scaled};
use crate::{Error, Matrix, Result, checks};

/// The subspaces of X.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Subspaces {
    /// The dimension of the column space and of the row space.
    pub rank: usize,
    /// The columns that span the column space.
    pub pivots: Vec<usize>,
    /// A basis of the null space, as columns.
    pub null_space: Matrix,
    /// Columns that span the left null space together with the vector of ones, and are
    /// perpendicular to it. The residual is a combination of them.
    pub residual_space: Matrix,
}

/// The least-squares fit, whatever the rank.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fit {
    /// w: the shortest of the best coefficients.
    pub coefficients: Vec<f64>,
    /// The mean target minus the dot product of w with the feature means.
    pub intercept: f64,
    /// p = X w.
    pub projection: Vec<f64>,
    /// e = y − p.
    pub residual: Vec<f64>,
    /// ‖y‖², ‖p‖² and ‖e‖². The first is the sum of the other two.
    pub squared_lengths: [f64; 3],
    /// 1 − ‖e‖²/‖y‖², unless the target is constant.
    pub r_squared: Option<f64>,
}

/// The normal equations XᵀX w = Xᵀy.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NormalRoute {
    /// det XᵀX.
    pub determinant: f64,
    /// (XᵀX)⁻¹.
    pub inverse: Matrix,
    /// w.
    pub coefficients: Vec<f64>,
}

/// X = Q R, and R w = Qᵀy.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct QrRoute {
    /// Q.
    pub q: Matrix,
    /// R.
    pub r: Matrix,
    /// What is left of each column of X once the earlier directions are taken out.
    pub remainders: Matrix,
    /// Qᵀy.
    pub coordinates: Vec<f64>,
    /// w.
    pub coefficients: Vec<f64>,
}

impl Subspaces {
    pub(super) fn of(x: &Matrix) -> Result<Self> {
        // Each column is measured in its own units, so that they cannot change the rank.
        let unit = |column: Vec<f64>| largest_magnitude(&column).max(f64::MIN_POSITIVE);
        let units: Vec<f64> = x.columns().map(unit).collect();
        let even = Matrix::from_fn(x.rows(), x.cols(), |i, j| x[(i, j)] / units[j]);

        let pivots = reduced_row_echelon(&even)?.pivots;
        let free: Vec<usize> = (0..x.cols()).filter(|j| !pivots.contains(j)).collect();
        let null = null_space_basis(&even)?;
        let in_given_units = |i, k: usize| null[(i, k)] * units[free[k]] / units[i];
        let with_ones = even.select_columns(&pivots).augmented(&vec![1.0; x.rows()]);
        Ok(Self {
            rank: pivots.len(),
            null_space: Matrix::from_fn(x.cols(), free.len(), in_given_units),
            residual_space: null_space_basis(&with_ones.transposed())?,
            pivots,
        })
    }

    /// Requires a pivot in every column.
    pub(super) fn independent(&self) -> Result<()> {
        match (0..self.null_space.rows()).find(|j| !self.pivots.contains(j)) {
            Some(column) => Err(Error::DependentColumn { column }),
            None => Ok(()),
        }
    }
}

impl Fit {
    pub(super) fn new(
        x: &Matrix,
        y: &[f64],
        subspaces: &Subspaces,
        feature_means: &[f64],
        target_mean: f64,
    ) -> Result<Self> {
        let coefficients = shortest_solution(x, y, subspaces)?;
        let projection = x.apply(&coefficients);
        let residual = difference(y, &projection);
        let squared_lengths = [y, &projection, &residual].map(|v| inner(v, v));
        checks::in_range("the squared length of the target", &squared_lengths)?;
        let [total, _, unexplained] = squared_lengths;
        Ok(Self {
            intercept: target_mean - inner(feature_means, &coefficients),
            r_squared: (total > 0.0).then(|| 1.0 - unexplained / total),
            coefficients,
            projection,
            residual,
            squared_lengths,
        })
    }
}

impl NormalRoute {
    pub(super) fn new(gram: &Matrix, moments: &[f64]) -> Result<Self> {
        Ok(Self {
            coefficients: solve_linear_system(gram, moments)?,
            determinant: determinant(gram)?,
            inverse: inverse(gram)?,
        })
    }
}

impl QrRoute {
    pub(super) fn new(x: &Matrix, y: &[f64]) -> Result<Self> {
        let Qr { q, r } = qr_decomposition(x, Variant::Modified)?;
        let remainders: Vec<_> = (0..x.cols()).map(|j| scaled(&q.column(j), r[(j, j)])).collect();
        let coordinates = orthogonal_coordinates(&q, y)?;
        let coefficients = back_substitution(&r, &coordinates)?;
        let remainders = Matrix::from_columns(x.rows(), &remainders);
        Ok(Self { q, r, remainders, coordinates, coefficients })
    }
}

/// Fits with the pivot columns alone, then takes out the part that lies in the null space.
fn shortest_solution(x: &Matrix, y: &[f64], subspaces: &Subspaces) -> Result<Vec<f64>> {
    let mut w = vec![0.0; x.cols()];
    let on_pivots = least_squares_qr(&x.select_columns(&subspaces.pivots), y)?;
    for (&pivot, coefficient) in subspaces.pivots.iter().zip(on_pivots) {
        w[pivot] = coefficient;
    }
    if subspaces.rank == x.cols() {
        return Ok(w);
    }
    Ok(difference(&w, &project_onto_column_space(&subspaces.null_space, &w)?))
}
