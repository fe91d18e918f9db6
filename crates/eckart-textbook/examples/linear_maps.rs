//! Vectors and angles, one matrix as a map of the plane, and why the order of two maps matters.

mod common;

use common::{Outcome, show};
use eckart_textbook::Matrix;
use eckart_textbook::echelon::null_space_basis;
use eckart_textbook::eigen::eigenvalues_2x2;
use eckart_textbook::elimination::{determinant, inverse};
use eckart_textbook::maps::{matmul, matvec, shear};
use eckart_textbook::notation::{matrix, number, vector};
use eckart_textbook::samples::{plane_map, quarter_turn};
use eckart_textbook::svd::svd_via_eigen;
use eckart_textbook::vectors::{angle, cosine_similarity, dot, norm, project_onto_line};

fn main() -> std::process::ExitCode {
    common::main(run, &["grid", "letter", "svd"])
}

fn run() -> Outcome {
    vectors()?;
    one_map()?;
    composition()
}

fn vectors() -> Outcome {
    let (a, b) = ([1.0, 0.0, 1.0], [2.0, 1.0, 2.0]);
    println!("Two vectors, a = {} and b = {}", vector(&a), vector(&b));
    show("a · b", number(dot(&a, &b)?));
    show("length of a", number(norm(&a, 2.0)?));
    for p in [1.0, 2.0, f64::INFINITY] {
        show(&format!("{p}-norm of b"), number(norm(&b, p)?));
    }
    show("cosine similarity", number(cosine_similarity(&a, &b)?));
    show("angle in degrees", number(angle(&a, &b)?.to_degrees()));
    show("b projected onto the line through a", vector(&project_onto_line(&a, &b)?));
    Ok(())
}

fn one_map() -> Outcome {
    let m = plane_map();
    println!("\nA matrix as a map");
    show("M", matrix(&m));
    show("M (1, 0)", vector(&matvec(&m, &[1.0, 0.0])?));
    show("M (0, 1)", vector(&matvec(&m, &[0.0, 1.0])?));
    show("determinant, the factor on areas", number(determinant(&m)?));

    let values = eigenvalues_2x2(&m)?.map(|(real, _)| real);
    let vectors = [eigenvectors(&m, values[0])?.column(0), eigenvectors(&m, values[1])?.column(0)];
    let e = Matrix::from_columns(2, &vectors);
    show("eigenvalues", vector(&values));
    show("eigenvectors, as the columns of E", matrix(&e));
    show("E Λ E⁻¹", matrix(&(&(&e * &Matrix::diagonal(&values)) * &inverse(&e)?)));
    show("MᵀM", matrix(&m.gram()));
    show("its eigenvalues", vector(&eigenvalues_2x2(&m.gram())?.map(|(real, _)| real)));
    show("their roots, the singular values of M", vector(&svd_via_eigen(&m)?.s));
    Ok(())
}

fn composition() -> Outcome {
    let (r, s) = (quarter_turn(), shear(1.0));
    println!("\nA quarter turn R and a shear S");
    show("R S, the shear first", matrix(&matmul(&r, &s)?));
    show("S R, the turn first", matrix(&matmul(&s, &r)?));
    println!("Neither has a basis of real eigenvectors");
    show("eigenvalues of R", format!("±{}i", eigenvalues_2x2(&r)?[0].1));
    show("eigenvalues of S", vector(&eigenvalues_2x2(&s)?.map(|(real, _)| real)));
    show("the only eigenvector of S", vector(eigenvectors(&s, 1.0)?.as_slice()));
    Ok(())
}

/// The null space of A − λI.
fn eigenvectors(a: &Matrix, value: f64) -> eckart_textbook::Result<Matrix> {
    null_space_basis(&(a - &(&Matrix::identity(a.rows()) * value)))
}
