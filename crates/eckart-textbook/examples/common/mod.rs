//! What the example programs share: how they print, and where their figures go.
#![allow(dead_code, reason = "each program uses some of this")]

use std::error::Error;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use eckart_textbook::notation::equation;

pub type Outcome = Result<(), Box<dyn Error>>;

/// Runs a program, then saves its figures in the folder named by the first argument, or `figures`.
pub fn main(program: fn() -> Outcome, figures: &[&str]) -> ExitCode {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or("figures".into()));
    match program().and_then(|()| save(figures, &folder)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

pub fn show(name: &str, value: impl Display) {
    println!("{}", equation(name, &value.to_string()));
}

fn save(figures: &[&str], folder: &Path) -> Outcome {
    for name in figures {
        eprintln!("saved {}", eckart_plot::figures::save_png(name, folder)?.display());
    }
    Ok(())
}
