//! What can be said about a table before any model is fitted.

use super::Summary;
use crate::error::Result;
use crate::solve::{Problem, Spectrum, System};

/// The rank, conditioning and dependent columns of the features in a [`Summary`].
#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// Descending.
    pub singular_values: Vec<f64>,
    /// The rank as a regression decides it, on columns divided by their uncentred norms.
    pub rank: usize,
    /// The largest singular value over the smallest.
    pub condition: f64,
    /// The condition number of the independent columns, each divided by its uncentred norm.
    pub scaled_condition: f64,
    /// The columns that take part in a dependency.
    pub collinear: Vec<usize>,
    /// The mean of each column.
    pub mean: Vec<f64>,
    /// The standard deviation of each column.
    pub standard_deviation: Vec<f64>,
}

impl Summary {
    /// Diagnoses the features, with their means taken out if `centre` is set.
    pub fn diagnose(&self, centre: bool) -> Result<Diagnosis> {
        let reduced = self.factor()?;
        let problem = Problem {
            intercept: centre,
            ridge: 0.0,
            spectrum: Spectrum::Values,
            statistics: false,
        };
        let system = System::new(&reduced, problem)?;
        let ((rank, collinear, scaled_condition), moments) =
            (system.dependence(), reduced.moments());
        let singular_values = system.singular_values.unwrap_or_default();
        let condition = match singular_values[..] {
            [first, .., last] if last > 0.0 => first / last,
            [only] if only > 0.0 => 1.0,
            _ => f64::INFINITY,
        };
        Ok(Diagnosis {
            singular_values,
            rank,
            condition,
            scaled_condition,
            collinear,
            mean: moments.mean(),
            standard_deviation: moments.standard_deviation(),
        })
    }
}
