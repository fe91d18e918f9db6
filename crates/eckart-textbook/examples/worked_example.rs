//! Four observations carried through least squares, QR, eigenvalues, the SVD and PCA.

mod common;

use common::Outcome;
use eckart_textbook::trace::trace_worked_example;

fn main() -> std::process::ExitCode {
    common::main(run, &["principal-axes"])
}

fn run() -> Outcome {
    print!("{}", trace_worked_example()?.report(&[], "target"));
    Ok(())
}
