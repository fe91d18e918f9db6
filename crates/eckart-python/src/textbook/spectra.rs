//! Power iteration, eigenpairs, the SVD and PCA.

use eckart_textbook::power::{self, Iterate, Stopping};
use eckart_textbook::{Matrix, eigen, integer_power, signs, svd};
use pyo3::prelude::*;

use super::convert::{Count, Failure, Result, Table, Vector, run};

/// The iterates as rows, their Rayleigh quotients and their residuals.
type History = (Table, Vector, Vector);

exports!(
    power_iteration,
    power_iteration_on,
    power_steps,
    integer_power_iteration,
    eigenvalues_2x2,
    symmetric_eigen_2x2,
    symmetric_eigen,
    deflate,
    svd_via_eigen,
    solve_with_svd,
    low_rank_approximation,
    frobenius_norm,
    spectral_norm,
    condition_number,
    pca,
    covariance,
    align_signs
);

/// The history of a run on a matrix, from `start` or else from a random vector.
#[pyfunction]
fn power_iteration(
    py: Python<'_>,
    a: Table,
    start: Option<Vector>,
    tolerance: f64,
    max_iterations: Count,
) -> Result<History> {
    let start = start.map_or_else(|| power::random_start(a.0.cols(), 0), |start| start.0);
    let stopping = Stopping { tolerance, max_iterations: max_iterations.0 };
    Ok(history(&run(py, || power::power_iteration(&a.0, &start, stopping))?.history))
}

/// The history of a run on a function from x to A x.
#[pyfunction]
fn power_iteration_on(
    py: Python<'_>,
    apply: &Bound<'_, PyAny>,
    start: Vector,
    tolerance: f64,
    max_iterations: Count,
) -> Result<History> {
    let product = |x: &[f64]| {
        py.check_signals()?;
        Ok::<_, Failure>(apply.call1((Vector(x.to_vec()),))?.extract::<Vector>()?.0)
    };
    let stopping = Stopping { tolerance, max_iterations: max_iterations.0 };
    Ok(history(&power::power_iteration_on(product, &start.0, stopping)?.history))
}

/// The history of a fixed number of steps.
#[pyfunction]
fn power_steps(py: Python<'_>, a: Table, start: Vector, steps: Count) -> Result<History> {
    Ok(history(&run(py, || power::power_steps(&a.0, &start.0, steps.0))?))
}

/// Each product, before and after its common factor is cancelled.
#[pyfunction]
fn integer_power_iteration(
    py: Python<'_>,
    a: Table,
    start: Vec<i64>,
    steps: Count,
) -> Result<Vec<(Vec<i64>, Vec<i64>)>> {
    let steps = run(py, || integer_power::integer_power_iteration(&a.0, &start, steps.0))?;
    Ok(steps.into_iter().map(|step| (step.product, step.reduced)).collect())
}

/// The real and imaginary parts of the two eigenvalues.
#[pyfunction]
fn eigenvalues_2x2(a: Table) -> Result<[(f64, f64); 2]> {
    Ok(eigen::eigenvalues_2x2(&a.0)?)
}

/// Values and vectors, in closed form.
#[pyfunction]
fn symmetric_eigen_2x2(py: Python<'_>, a: Table) -> Result<(Vector, Table)> {
    let pairs = run(py, || eigen::symmetric_eigen_2x2(&a.0))?;
    Ok((Vector(pairs.values), Table(pairs.vectors)))
}

/// Values and vectors, by power iteration with deflation.
#[pyfunction]
fn symmetric_eigen(py: Python<'_>, a: Table) -> Result<(Vector, Table)> {
    let pairs = run(py, || eigen::symmetric_eigen(&a.0))?;
    Ok((Vector(pairs.values), Table(pairs.vectors)))
}

/// A − λ q qᵀ: the symmetric A with the eigenvalue of its unit eigenvector set to zero.
#[pyfunction]
fn deflate(py: Python<'_>, a: Table, value: f64, vector: Vector) -> Result<Table> {
    run(py, || eigen::deflate(&a.0, value, &vector.0)).map(Table)
}

/// U, the singular values and Vᵀ.
#[pyfunction]
fn svd_via_eigen(py: Python<'_>, a: Table, count: Option<Count>) -> Result<(Table, Vector, Table)> {
    let count = count.map_or(usize::MAX, |count| count.0);
    let svd = run(py, || svd::leading_triplets(&a.0, count))?;
    Ok((Table(svd.u), Vector(svd.s), Table(svd.v.transposed())))
}

/// The shortest least-squares solution. Singular values below about 1e-6 σ₁ count as zero.
#[pyfunction]
fn solve_with_svd(py: Python<'_>, a: Table, b: Vector) -> Result<Vector> {
    run(py, || svd::solve_with_svd(&a.0, &b.0)).map(Vector)
}

/// The matrix of rank `k` or less that is closest to A.
#[pyfunction]
fn low_rank_approximation(py: Python<'_>, a: Table, k: Count) -> Result<Table> {
    run(py, || svd::low_rank_approximation(&a.0, k.0)).map(Table)
}

/// The root of the sum of the squared entries.
#[pyfunction]
fn frobenius_norm(py: Python<'_>, a: Table) -> Result<f64> {
    run(py, || svd::frobenius_norm(&a.0))
}

/// The largest singular value.
#[pyfunction]
fn spectral_norm(py: Python<'_>, a: Table) -> Result<f64> {
    run(py, || svd::spectral_norm(&a.0))
}

/// σ₁/σₙ, or `inf` from about 1e6 on. `linalg.cond` reaches further.
#[pyfunction]
fn condition_number(py: Python<'_>, a: Table) -> Result<f64> {
    run(py, || svd::condition_number(&a.0))
}

/// The mean, components, variances, ratios and scores.
#[pyfunction]
fn pca(
    py: Python<'_>,
    data: Table,
    count: Option<Count>,
) -> Result<(Vector, Table, Vector, Vector, Table)> {
    let pca = run(py, || eckart_textbook::pca::pca(&data.0, count.map(|count| count.0)))?;
    Ok((
        Vector(pca.mean),
        Table(pca.components),
        Vector(pca.variances),
        Vector(pca.ratios),
        Table(pca.scores),
    ))
}

/// The sample covariance of the columns, with the divisor m − 1.
#[pyfunction]
fn covariance(py: Python<'_>, data: Table) -> Result<Table> {
    run(py, || eckart_textbook::pca::covariance(&data.0)).map(Table)
}

/// `other`, with the signs of its columns turned towards `reference`.
#[pyfunction]
fn align_signs(py: Python<'_>, reference: Table, other: Table) -> Result<Table> {
    run(py, || signs::align_signs(&reference.0, &other.0)).map(Table)
}

fn history(iterates: &[Iterate]) -> History {
    let length = iterates.first().map_or(0, |first| first.vector.len());
    let vectors = Matrix::from_fn(iterates.len(), length, |k, i| iterates[k].vector[i]);
    let values = iterates.iter().map(|iterate| iterate.value).collect();
    let residuals = iterates.iter().map(|iterate| iterate.residual).collect();
    (Table(vectors), Vector(values), Vector(residuals))
}
