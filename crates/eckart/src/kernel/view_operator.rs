//! The quickest products with standardized rows of any kind.

use super::{SparseOperator, Standardized};
use crate::error::Result;
use crate::matrix::{Matrix, Operator, Transposed, View};

pub(crate) enum ViewOperator<'a> {
    Dense(Standardized<'a>),
    Sparse(SparseOperator<'a>),
    SparseTransposed(Transposed<SparseOperator<'a>>),
}

impl<'a> ViewOperator<'a> {
    pub(crate) fn new(view: Standardized<'a>) -> Result<Self> {
        let Some(sparse) = view.sparse() else { return Ok(Self::Dense(view)) };
        let operator = SparseOperator::new(sparse, &view)?;
        Ok(if view.transposed {
            Self::SparseTransposed(Transposed(operator))
        } else {
            Self::Sparse(operator)
        })
    }

    fn inner(&self) -> &dyn Operator {
        match self {
            Self::Dense(operator) => operator,
            Self::Sparse(operator) => operator,
            Self::SparseTransposed(operator) => operator,
        }
    }
}

impl Operator for ViewOperator<'_> {
    fn shape(&self) -> (usize, usize) {
        self.inner().shape()
    }

    fn apply(&self, x: View) -> Result<Matrix> {
        self.inner().apply(x)
    }

    fn apply_transpose(&self, x: View) -> Result<Matrix> {
        self.inner().apply_transpose(x)
    }

    fn apply_gram(&self, x: View) -> Result<Matrix> {
        self.inner().apply_gram(x)
    }
}
