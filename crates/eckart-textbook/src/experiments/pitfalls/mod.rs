//! Twelve ways to get a plausible wrong answer, each run beside the right way.
//!
//! ```
//! for pitfall in eckart_textbook::experiments::pitfalls::all()? {
//!     println!("{pitfall}");
//! }
//! # Ok::<(), eckart_textbook::Error>(())
//! ```

mod mistakes;
mod numerical;

use std::fmt::{self, Display, Formatter};

pub use mistakes::*;
pub use numerical::*;

use crate::Result;
use crate::notation::{equation, number, vector};

/// What one demonstration measured.
#[derive(Debug, Clone, PartialEq)]
pub struct Pitfall {
    /// The slip.
    pub title: &'static str,
    /// What to do in its place.
    pub remedy: &'static str,
    /// Named results, each one number or a vector.
    pub findings: Vec<(&'static str, Vec<f64>)>,
}

/// The five in which the mathematics is right, and floating point or convergence is the trouble.
pub fn numerical() -> Result<Vec<Pitfall>> {
    Ok(vec![
        normal_equations()?,
        classical_gram_schmidt()?,
        svd_through_gram()?,
        determinant_as_rank_test()?,
        no_gap()?,
    ])
}

/// The seven in which the wrong quantity is computed, and no error says so.
pub fn mistakes() -> Result<Vec<Pitfall>> {
    Ok(vec![
        wrong_column()?,
        unaligned_signs()?,
        uncentred_pca()?,
        mixed_divisors()?,
        broadcast_residual()?,
        eigenvalues_for_singular_values()?,
        wrong_product()?,
    ])
}

/// All twelve.
pub fn all() -> Result<Vec<Pitfall>> {
    Ok([numerical()?, mistakes()?].concat())
}

impl Pitfall {
    /// The finding of this name.
    pub fn finding(&self, name: &str) -> Option<&[f64]> {
        self.findings.iter().find(|(label, _)| *label == name).map(|(_, values)| &values[..])
    }
}

impl Display for Pitfall {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        for (name, values) in &self.findings {
            let text = if let [value] = values[..] { number(value) } else { vector(values) };
            writeln!(f, "{}", equation(name, &text))?;
        }
        writeln!(f, "  {}", self.remedy)
    }
}
