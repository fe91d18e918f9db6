//! The triangular factor of some rows, which stands in for them and merges with that of others.

use serde::{Deserialize, Serialize};

use super::Householder;
use crate::error::Result;
use crate::kernel::vector;
use crate::matrix::{Matrix, Ref};

/// `[A B] = Q [R C] + [0 E]` with `QᵀE = 0`: all that least squares and PCA need of `[A B]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Trapezoid {
    /// `[R C]`, with as many rows as `A` has columns, or fewer if `A` has fewer rows.
    pub(crate) factor: Matrix,
    /// The norm of each column of `E`.
    pub(crate) residual_norms: Vec<f64>,
}

impl Trapezoid {
    /// The first `lead` columns are `A`.
    pub(crate) fn of(rows: Matrix, lead: usize) -> Result<Self> {
        let width = rows.cols();
        let qr = Householder::new(rows, lead)?;
        let residual_norms = (lead..width).map(|j| qr.residual_norm(j)).collect();
        Ok(Self { factor: qr.r, residual_norms })
    }

    pub(crate) fn lead(&self) -> usize {
        self.factor.cols() - self.residual_norms.len()
    }

    pub(crate) fn r(&self) -> Ref<'_> {
        self.factor.mat().get(.., ..self.lead())
    }

    pub(crate) fn c(&self) -> Ref<'_> {
        self.factor.mat().get(.., self.lead()..)
    }

    /// The norm of a column of `[A B]`.
    pub(crate) fn column_norm(&self, j: usize) -> f64 {
        let residual = j.checked_sub(self.lead()).map_or(0.0, |j| self.residual_norms[j]);
        vector::norm(self.factor.col(j)).hypot(residual)
    }

    /// The factor of `rows`, which are these rows recombined or with others added, and `E`.
    pub(crate) fn refactored(&self, rows: Matrix, lead: usize) -> Result<Self> {
        let mut result = Self::of(rows, lead)?;
        let norms = result.residual_norms.iter_mut().rev().zip(self.residual_norms.iter().rev());
        norms.for_each(|(norm, earlier)| *norm = norm.hypot(*earlier));
        Ok(result)
    }

    pub(crate) fn with_rows(&self, rows: Ref) -> Result<Self> {
        self.refactored(Matrix::stack(self.factor.mat(), rows)?, self.lead())
    }

    pub(crate) fn merge(&self, other: &Self) -> Result<Self> {
        let mut merged = self.with_rows(other.factor.mat())?;
        let norms = merged.residual_norms.iter_mut().zip(&other.residual_norms);
        norms.for_each(|(norm, other)| *norm = norm.hypot(*other));
        Ok(merged)
    }

    pub(crate) fn scale_columns(&mut self, factor: impl Fn(usize) -> f64) {
        let lead = self.lead();
        self.factor.scale_columns(&factor);
        self.residual_norms.iter_mut().enumerate().for_each(|(j, norm)| *norm *= factor(lead + j));
    }
}

/// Factors that wait to be merged with one of like size. Merging in such a tree, not in a chain,
/// makes rounding grow with the logarithm of their number.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pile<T>(Vec<(u32, T)>);

impl<T> Default for Pile<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Pile<T> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A failure leaves the pile as it was.
    pub(crate) fn push(&mut self, item: T, merge: impl Fn(&T, &T) -> Result<T>) -> Result<()> {
        let (mut top, mut below) = ((0, item), self.0.len());
        while below > 0 && self.0[below - 1].0 == top.0 {
            below -= 1;
            top = (top.0 + 1, merge(&self.0[below].1, &top.1)?);
        }
        self.0.truncate(below);
        self.0.push(top);
        Ok(())
    }

    /// Everything merged, followed by `last`.
    pub(crate) fn total(
        &self,
        last: Option<T>,
        merge: impl Fn(&T, &T) -> Result<T>,
    ) -> Result<Option<T>> {
        self.0.iter().rev().try_fold(last, |later, (_, item)| match later {
            Some(later) => merge(item, &later).map(Some),
            None => Ok(Some(item.clone())),
        })
    }
}
