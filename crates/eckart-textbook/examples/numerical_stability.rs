//! Where digits are lost: polynomial fits by every route, and five methods that are right on paper.

mod common;

use common::Outcome;
use eckart_textbook::experiments::pitfalls;
use eckart_textbook::experiments::stability::{POINTS, PolynomialFit, stability_sweep};
use eckart_textbook::notation::table;

fn main() -> std::process::ExitCode {
    common::main(run, &["stability", "convergence"])
}

fn run() -> Outcome {
    let sweep = stability_sweep()?;
    println!("Relative error of the coefficients of a polynomial through {POINTS} points");
    let routes = ["κ", "inverse", "normal", "classical", "plain Qᵀb", "QR", "engine"];
    print_table(&sweep, routes, |fit| {
        let sound = [fit.classical, fit.plain_product, fit.qr, fit.engine].map(Some);
        [&[Some(fit.condition), fit.inverse, fit.normal], &sound[..]].concat()
    });

    println!("‖QᵀQ - I‖ on the same matrices");
    print_table(&sweep, ["classical", "modified", "engine"], |fit| {
        [fit.classical_loss, fit.modified_loss, fit.engine_loss].map(Some).to_vec()
    });

    for pitfall in pitfalls::numerical()? {
        println!("{pitfall}");
    }
    Ok(())
}

fn print_table<const N: usize>(
    sweep: &[PolynomialFit],
    names: [&str; N],
    values: impl Fn(&PolynomialFit) -> Vec<Option<f64>>,
) {
    let cell = |value: Option<f64>| value.map_or("singular".to_owned(), |x| format!("{x:.1e}"));
    let mut rows = vec![["degree"].into_iter().chain(names).map(String::from).collect()];
    for fit in sweep {
        rows.push(
            [fit.degree.to_string()].into_iter().chain(values(fit).into_iter().map(cell)).collect(),
        );
    }
    println!("{}\n", table(&rows));
}
