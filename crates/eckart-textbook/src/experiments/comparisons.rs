//! Each readable routine beside its counterpart in the engine.
//!
//! On well-conditioned input values agree to rounding. Iterated vectors agree less closely: their
//! error is the residual at which power iteration stops, divided by the gap to the next value.

use eckart::linalg::{self, Cutoff};
use eckart::{PcaOptions, RegressionOptions, Rows, View};
use serde::Serialize;

use super::engine::{self, copy, view};
use super::scree::scree;
use crate::datasets::random_matrix;
use crate::echelon::{null_space_basis, rank};
use crate::eigen::symmetric_eigen;
use crate::elimination::{determinant, solve_linear_system};
use crate::least_squares::{least_squares_normal, least_squares_qr, projection_matrix};
use crate::orthogonal::{Variant, gram_schmidt};
use crate::signs::align_signs;
use crate::svd::{condition_number, solve_with_svd, svd_via_eigen};
use crate::trace::Trace;
use crate::vectors::{difference, largest_magnitude, length};
use crate::{Matrix, Result, samples};

/// How closely one result matches the engine's.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Agreement {
    /// What was compared.
    pub quantity: &'static str,
    /// The largest difference, over the largest entry of the engine's result.
    pub difference: f64,
}

/// The engine's fit of a traced table, and how near each route came to it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TraceCheck {
    /// The engine's coefficients.
    pub coefficients: Vec<f64>,
    /// The engine's intercept.
    pub intercept: f64,
    /// The trace's fit, and each route that reached an answer.
    pub routes: Vec<Agreement>,
}

/// Compares the solvers and factorizations on a random 50×8 problem, PCA on the data of
/// [`scree`], and the null space of [`samples::rank_two_matrix`].
pub fn compare_with_engine(seed: u64) -> Result<Vec<Agreement>> {
    let table = random_matrix(50, 9, seed)?;
    let (a, b) = (table.first_columns(8), table.column(8));
    Ok([elimination(&a, &b)?, least_squares(&a, &b)?, spectra(&a)?, components()?].concat())
}

/// Fits the table of `trace` with the engine.
pub fn check_trace(trace: &Trace) -> Result<TraceCheck> {
    let rows = Rows::new(view(&trace.features)?).with_targets(View::column_vector(&trace.targets));
    let model = RegressionOptions::default().fit(rows)?;
    let coefficients = model.coefficients.row(0);
    let answers = [
        ("the normal equations", trace.normal.as_ref().map(|route| &route.coefficients)),
        ("the projection", Ok(&trace.fit.coefficients)),
        ("Gram-Schmidt", trace.qr.as_ref().map(|route| &route.coefficients)),
        ("the SVD", trace.spectrum.as_ref().map(|route| &route.coefficients)),
    ];
    // Coefficients that are zero are measured against those that would matter for this target.
    let size = largest_magnitude(&coefficients).max(length(&trace.y) / trace.x.length());
    let routes = answers
        .into_iter()
        .filter_map(|(name, answer)| Some(relative_to(size, name, answer.ok()?, &coefficients)))
        .collect();
    Ok(TraceCheck { coefficients, intercept: model.intercepts[0], routes })
}

fn elimination(a: &Matrix, b: &[f64]) -> Result<Vec<Agreement>> {
    let (square, right_side) = (a.gram(), a.transposed().apply(b));
    let lu = linalg::Lu::new(view(&square)?)?;
    let solution = lu.solve(View::column_vector(&right_side))?;
    let their_rank = linalg::rank(view(a)?, Cutoff::Default)?;

    // Two bases span the same space when they give the same projection matrix.
    let short = samples::rank_two_matrix();
    let ours = projection_matrix(&null_space_basis(&short)?)?;
    let theirs = copy(&linalg::null_space(view(&short)?, Cutoff::Default)?).transposed().gram();
    Ok(vec![
        values(
            "solve_linear_system",
            &solve_linear_system(&square, &right_side)?,
            solution.as_slice(),
        ),
        values("determinant", &[determinant(&square)?], &[lu.determinant()]),
        values("rank", &[rank(a)? as f64], &[their_rank as f64]),
        values("null_space_basis", ours.as_slice(), theirs.as_slice()),
    ])
}

fn least_squares(a: &Matrix, b: &[f64]) -> Result<Vec<Agreement>> {
    let solution = engine::least_squares(a, b)?;
    let by_pseudo_inverse = copy(&linalg::pseudo_inverse(view(a)?, Cutoff::Default)?).apply(b);
    let q = gram_schmidt(a, Variant::Modified)?;
    Ok(vec![
        values("least_squares_normal", &least_squares_normal(a, b)?, &solution),
        values("least_squares_qr", &least_squares_qr(a, b)?, &solution),
        vectors("qr_decomposition", &q, &engine::orthonormal_basis(a)?)?,
        values("solve_with_svd", &solve_with_svd(a, b)?, &by_pseudo_inverse),
    ])
}

fn spectra(a: &Matrix) -> Result<Vec<Agreement>> {
    let gram = a.gram();
    let (eigen, svd) = (symmetric_eigen(&gram)?, svd_via_eigen(a)?);
    let (eigenvalues, eigenvectors) = linalg::SymmetricEigen::new(view(&gram)?)?.into_parts();
    let (u, s, v) = linalg::Svd::new(view(a)?)?.into_parts();
    Ok(vec![
        values("symmetric_eigen: values", &eigen.values, &eigenvalues),
        vectors("symmetric_eigen: vectors", &eigen.vectors, &copy(&eigenvectors))?,
        values("svd_via_eigen: values", &svd.s, &s),
        vectors("svd_via_eigen: left vectors", &svd.u, &copy(&u))?,
        vectors("svd_via_eigen: right vectors", &svd.v, &copy(&v))?,
        values("condition_number", &[condition_number(a)?], &[engine::condition_number(a)?]),
    ])
}

fn components() -> Result<Vec<Agreement>> {
    let experiment = scree()?;
    let (ours, data) = (&experiment.pca, view(&experiment.data)?);
    let theirs = PcaOptions::default().fit(data)?;
    let directions = copy(&theirs.components).transposed();
    Ok(vec![
        values("pca: variances", &ours.variances, &theirs.explained_variance),
        vectors("pca: component vectors", &ours.components.transposed(), &directions)?,
        vectors("pca: score vectors", &ours.scores, &copy(&theirs.transform::<f64>(data)?))?,
    ])
}

fn values(quantity: &'static str, ours: &[f64], theirs: &[f64]) -> Agreement {
    relative_to(largest_magnitude(theirs), quantity, ours, theirs)
}

fn relative_to(size: f64, quantity: &'static str, ours: &[f64], theirs: &[f64]) -> Agreement {
    let size = size.max(f64::MIN_POSITIVE);
    Agreement { quantity, difference: largest_magnitude(&difference(ours, theirs)) / size }
}

/// As [`values`], for columns whose signs are arbitrary.
fn vectors(quantity: &'static str, ours: &Matrix, theirs: &Matrix) -> Result<Agreement> {
    Ok(values(quantity, ours.as_slice(), align_signs(ours, theirs)?.as_slice()))
}
