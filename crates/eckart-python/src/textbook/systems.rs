//! Vectors, maps, elimination, Gram-Schmidt and least squares.

use eckart_textbook::orthogonal::{self, Variant};
use eckart_textbook::{Matrix, checks, echelon, elimination, least_squares, maps, vectors};
use pyo3::prelude::*;

use super::convert::{Result, Table, Vector, run};

exports!(
    dot,
    norm,
    cosine_similarity,
    angle,
    project_onto_line,
    rotation,
    shear,
    scaling,
    matvec,
    matmul,
    reduced_row_echelon,
    rank,
    column_space_basis,
    null_space_basis,
    is_solvable,
    particular_solution,
    eliminate,
    back_substitution,
    solve_linear_system,
    inverse,
    determinant,
    qr_decomposition,
    gram_schmidt,
    orthogonal_coordinates,
    orthogonality_loss,
    least_squares_normal,
    ridge_normal,
    least_squares_qr,
    projection_matrix,
    project_onto_column_space
);

/// The sum of the products of matching entries.
#[pyfunction]
fn dot(a: Vector, b: Vector) -> Result<f64> {
    Ok(vectors::dot(&a.0, &b.0)?)
}

/// The p-norm, for p of at least 1 or `inf`.
#[pyfunction]
#[pyo3(signature = (x, p=2.0))]
fn norm(x: Vector, p: f64) -> Result<f64> {
    Ok(vectors::norm(&x.0, p)?)
}

/// The cosine of the angle between two vectors.
#[pyfunction]
fn cosine_similarity(a: Vector, b: Vector) -> Result<f64> {
    Ok(vectors::cosine_similarity(&a.0, &b.0)?)
}

/// The angle between two vectors, in radians.
#[pyfunction]
fn angle(a: Vector, b: Vector) -> Result<f64> {
    Ok(vectors::angle(&a.0, &b.0)?)
}

/// The multiple of `a` that is closest to `b`.
#[pyfunction]
fn project_onto_line(a: Vector, b: Vector) -> Result<Vector> {
    Ok(Vector(vectors::project_onto_line(&a.0, &b.0)?))
}

/// The 2×2 matrix that turns the plane anticlockwise.
#[pyfunction]
fn rotation(radians: f64) -> Result<Table> {
    Ok(Table(finite(maps::rotation(radians))?))
}

/// The 2×2 matrix that slides each point sideways by `factor` times its height.
#[pyfunction]
fn shear(factor: f64) -> Result<Table> {
    Ok(Table(finite(maps::shear(factor))?))
}

/// The 2×2 matrix that stretches the two axes by `x` and `y`.
#[pyfunction]
fn scaling(x: f64, y: f64) -> Result<Table> {
    Ok(Table(finite(maps::scaling(x, y))?))
}

/// A x, as a combination of the columns of A.
#[pyfunction]
fn matvec(py: Python<'_>, a: Table, x: Vector) -> Result<Vector> {
    run(py, || maps::matvec(&a.0, &x.0)).map(Vector)
}

/// A B, as the map B followed by the map A.
#[pyfunction]
fn matmul(py: Python<'_>, a: Table, b: Table) -> Result<Table> {
    run(py, || maps::matmul(&a.0, &b.0)).map(Table)
}

/// The reduced form and its pivot columns.
#[pyfunction]
fn reduced_row_echelon(py: Python<'_>, a: Table) -> Result<(Table, Vec<usize>)> {
    let form = run(py, || echelon::reduced_row_echelon(&a.0))?;
    Ok((Table(form.reduced), form.pivots))
}

/// The number of pivots above 1e-10 of the largest entry. See also `linalg.matrix_rank`.
#[pyfunction]
fn rank(py: Python<'_>, a: Table) -> Result<usize> {
    run(py, || echelon::rank(&a.0))
}

/// The pivot columns of A. For an orthonormal basis, use `linalg.orth`.
#[pyfunction]
fn column_space_basis(py: Python<'_>, a: Table) -> Result<Table> {
    run(py, || echelon::column_space_basis(&a.0)).map(Table)
}

/// One column for each free variable. For an orthonormal basis, use `linalg.null_space`.
#[pyfunction]
fn null_space_basis(py: Python<'_>, a: Table) -> Result<Table> {
    run(py, || echelon::null_space_basis(&a.0)).map(Table)
}

/// Whether A x = b has a solution.
#[pyfunction]
fn is_solvable(py: Python<'_>, a: Table, b: Vector) -> Result<bool> {
    run(py, || echelon::is_solvable(&a.0, &b.0))
}

/// The solution of A x = b whose free variables are 0, or `None` if there is no solution.
#[pyfunction]
fn particular_solution(py: Python<'_>, a: Table, b: Vector) -> Result<Option<Vector>> {
    Ok(run(py, || echelon::particular_solution(&a.0, &b.0))?.map(Vector))
}

/// U, c and the number of swaps.
#[pyfunction]
fn eliminate(py: Python<'_>, a: Table, b: Vector) -> Result<(Table, Vector, usize)> {
    let system = run(py, || elimination::eliminate(&a.0, &b.0))?;
    Ok((Table(system.upper), Vector(system.right_side), system.swaps))
}

/// Solves an upper triangular system from its last row upwards.
#[pyfunction]
fn back_substitution(py: Python<'_>, upper: Table, c: Vector) -> Result<Vector> {
    run(py, || elimination::back_substitution(&upper.0, &c.0)).map(Vector)
}

/// Solves A x = b by elimination with partial pivoting. See also `linalg.solve`.
#[pyfunction]
fn solve_linear_system(py: Python<'_>, a: Table, b: Vector) -> Result<Vector> {
    run(py, || elimination::solve_linear_system(&a.0, &b.0)).map(Vector)
}

/// The inverse, by elimination. To solve a system, do not invert.
#[pyfunction]
fn inverse(py: Python<'_>, a: Table) -> Result<Table> {
    run(py, || elimination::inverse(&a.0)).map(Table)
}

/// The factor by which A scales volumes. It is no test of singularity.
#[pyfunction]
fn determinant(py: Python<'_>, a: Table) -> Result<f64> {
    run(py, || elimination::determinant(&a.0))
}

/// Q and R.
#[pyfunction]
fn qr_decomposition(py: Python<'_>, a: Table, modified: bool) -> Result<(Table, Table)> {
    let qr = run(py, || orthogonal::qr_decomposition(&a.0, variant(modified)))?;
    Ok((Table(qr.q), Table(qr.r)))
}

/// An orthonormal basis of the columns: the Q of `qr_decomposition`.
#[pyfunction]
#[pyo3(signature = (a, modified=true))]
fn gram_schmidt(py: Python<'_>, a: Table, modified: bool) -> Result<Table> {
    run(py, || orthogonal::gram_schmidt(&a.0, variant(modified))).map(Table)
}

/// Qᵀb, one direction at a time, which stays accurate when Q has drifted from orthogonal.
#[pyfunction]
fn orthogonal_coordinates(py: Python<'_>, q: Table, b: Vector) -> Result<Vector> {
    run(py, || orthogonal::orthogonal_coordinates(&q.0, &b.0)).map(Vector)
}

/// ‖QᵀQ − I‖ in the Frobenius norm.
#[pyfunction]
fn orthogonality_loss(py: Python<'_>, q: Table) -> Result<f64> {
    run(py, || orthogonal::orthogonality_loss(&q.0))
}

/// Solves AᵀA x = Aᵀb, which squares the condition number. For real work, use `linalg.lstsq`.
#[pyfunction]
fn least_squares_normal(py: Python<'_>, a: Table, b: Vector) -> Result<Vector> {
    run(py, || least_squares::least_squares_normal(&a.0, &b.0)).map(Vector)
}

/// Solves (AᵀA + αI) x = Aᵀb. For real work, use `eckart.Ridge`.
#[pyfunction]
fn ridge_normal(py: Python<'_>, a: Table, b: Vector, alpha: f64) -> Result<Vector> {
    run(py, || least_squares::ridge_normal(&a.0, &b.0, alpha)).map(Vector)
}

/// Solves R x = Qᵀb by modified Gram-Schmidt. The columns must be independent.
#[pyfunction]
fn least_squares_qr(py: Python<'_>, a: Table, b: Vector) -> Result<Vector> {
    run(py, || least_squares::least_squares_qr(&a.0, &b.0)).map(Vector)
}

/// A (AᵀA)⁻¹ Aᵀ, for independent columns.
#[pyfunction]
fn projection_matrix(py: Python<'_>, a: Table) -> Result<Table> {
    run(py, || least_squares::projection_matrix(&a.0)).map(Table)
}

/// The combination of the independent columns of A that is closest to `b`.
#[pyfunction]
fn project_onto_column_space(py: Python<'_>, a: Table, b: Vector) -> Result<Vector> {
    run(py, || least_squares::project_onto_column_space(&a.0, &b.0)).map(Vector)
}

fn variant(modified: bool) -> Variant {
    if modified { Variant::Modified } else { Variant::Classical }
}

fn finite(map: Matrix) -> eckart_textbook::Result<Matrix> {
    checks::matrix("the map", &map).map(|()| map)
}
