//! Seven slips that give a plausible number and no error.

mod common;

use common::Outcome;
use eckart_textbook::experiments::pitfalls;

fn main() -> std::process::ExitCode {
    common::main(run, &[])
}

fn run() -> Outcome {
    for pitfall in pitfalls::mistakes()? {
        println!("{pitfall}");
    }
    Ok(())
}
