//! Each readable routine beside the engine, and PCA of data with three hidden factors.

mod common;

use common::{Outcome, show};
use eckart_textbook::experiments::comparisons::compare_with_engine;
use eckart_textbook::experiments::scree::scree;
use eckart_textbook::notation::{number, vector};

fn main() -> std::process::ExitCode {
    common::main(run, &["scree"])
}

fn run() -> Outcome {
    println!("Largest difference from the engine, relative to the largest entry");
    for agreement in compare_with_engine(0)? {
        println!("  {:<32}{:>9.1e}", agreement.quantity, agreement.difference);
    }
    println!("Vectors agree less closely: power iteration stops at a residual of 1e-12.");

    let scree = scree()?;
    let errors = scree.reconstruction_errors.iter().zip(&scree.discarded_variances);
    let worst =
        errors.map(|(measured, predicted)| (measured - predicted).abs()).fold(0.0, f64::max);
    println!("\nPCA of {} examples with {} features", scree.data.rows(), scree.data.cols());
    show("shares of the variance", vector(&scree.pca.ratios));
    show("the first three together", number(scree.pca.ratios[..3].iter().sum()));
    show("reconstruction error against discarded variance, worst gap", number(worst));
    Ok(())
}
