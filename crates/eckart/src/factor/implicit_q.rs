//! The orthonormal factor of a tall matrix, held as the steps that make it from the input.

use super::{Quality, TallFactor, triangular};
use crate::error::Result;
use crate::kernel::{Standardized, eliminate};
use crate::matrix::{Data, Matrix, Ref};

/// `Q = A P⁻¹ F⁻¹`, for the preconditioner `P` and the last factor `F` of Cholesky QR.
pub(super) struct ImplicitQ<'a> {
    a: Standardized<'a>,
    preconditioner: Option<Matrix>,
    last: Matrix,
}

impl<'a> ImplicitQ<'a> {
    /// `Q` and `R` by Cholesky QR, or nothing if that does not suit the shape or fails its check.
    pub(super) fn new(a: Data<'a>) -> Result<Option<(Self, Matrix)>> {
        if !TallFactor::suits_gram(a.rows(), a.cols(), Quality::Final) {
            return Ok(None);
        }
        Matrix::<f64>::check_fits(a.rows(), a.cols())?;
        let (width, mut a) = (a.cols(), Standardized::sampled(a.into(), false)?);

        let Some(TallFactor { trapezoid, steps: Some((preconditioner, last)), .. }) =
            TallFactor::of_input_by_cholesky(&mut a, width, &|_| Ok(None), Quality::Final)?
        else {
            return Ok(None);
        };
        let mut r = trapezoid.factor;
        r.scale_columns(|j| a.columns.scale[j].recip());
        Ok(Some((Self { a, preconditioner, last }, r)))
    }

    /// `Q · right`.
    pub(super) fn times(&self, mut right: Matrix) -> Result<Matrix> {
        triangular::solve(self.last.mat(), right.mat_mut());
        self.a.times(self.preconditioner.as_ref().map(Matrix::mat), right.mat())
    }

    /// `Q` with each column multiplied by its sign.
    pub(super) fn with_signs(mut self, signs: &[f64]) -> Result<Matrix> {
        self.last.scale_rows(|i| signs[i]);
        self.a.divided_by(&self.steps())
    }

    fn steps(&self) -> Vec<Ref<'_>> {
        self.preconditioner.iter().chain([&self.last]).map(Matrix::mat).collect()
    }

    /// The square block at the top of `Q`.
    pub(super) fn top(&self) -> Result<Matrix> {
        let mut top = self.a.copy_rows(0..self.a.width())?;
        self.steps().into_iter().try_for_each(|step| eliminate(top.mat_mut(), step))?;
        Ok(top)
    }
}
