//! Elimination on a matrix of rank two, and the projection of a point onto a plane.

mod common;

use common::{Outcome, show};
use eckart_textbook::echelon::{
    column_space_basis, null_space_basis, particular_solution, reduced_row_echelon,
};
use eckart_textbook::least_squares::{least_squares_qr, projection_matrix};
use eckart_textbook::notation::{matrix, number, vector};
use eckart_textbook::samples::{plane_and_target, rank_two_matrix};
use eckart_textbook::vectors::dot;

fn main() -> std::process::ExitCode {
    common::main(run, &["projection", "subspaces"])
}

fn run() -> Outcome {
    subspaces()?;
    projection()
}

fn subspaces() -> Outcome {
    let a = rank_two_matrix();
    let echelon = reduced_row_echelon(&a)?;
    println!("Elimination");
    show("A", matrix(&a));
    show("reduced", matrix(&echelon.reduced));
    show("pivot columns, counted from 0", format!("{:?}", echelon.pivots));
    show("rank", echelon.pivots.len());

    println!("\nBases of the four subspaces, one vector a row");
    show("column space", matrix(&column_space_basis(&a)?.transposed()));
    show("left null space", matrix(&null_space_basis(&a.transposed())?.transposed()));
    show("row space", matrix(&column_space_basis(&a.transposed())?.transposed()));
    show("null space", matrix(&null_space_basis(&a)?.transposed()));

    println!("\nA x = b has a solution when b is perpendicular to the left null space");
    for b in [[7.0, 8.0, 15.0], [1.0, 0.0, 0.0]] {
        let answer = particular_solution(&a, &b)?.map_or("none".to_owned(), |x| vector(&x));
        show(&format!("a solution for {}", vector(&b)), answer);
    }
    Ok(())
}

fn projection() -> Outcome {
    let (a, b) = plane_and_target();
    let x = least_squares_qr(&a, &b)?;
    let p = a.apply(&x);
    let e: Vec<f64> = b.iter().zip(&p).map(|(b, p)| b - p).collect();
    println!("\nProjection of b = {} onto the plane of two columns", vector(&b));
    show("A", matrix(&a));
    show("coefficients", vector(&x));
    show("p", vector(&p));
    show("e = b - p", vector(&e));
    show("Aᵀe", vector(&a.transposed().apply(&e)));
    show("‖b‖², ‖p‖², ‖e‖²", vector(&[dot(&b, &b)?, dot(&p, &p)?, dot(&e, &e)?]));

    let projector = projection_matrix(&a)?;
    show("P", matrix(&projector));
    show("‖P P - P‖", number((&(&projector * &projector) - &projector).length()));
    show("trace of P", number(projector.trace()));
    Ok(())
}
