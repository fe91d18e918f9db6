//! The dense routines of `eckart.linalg`, in NumPy's order and shapes.

mod factor;
mod measure;
mod solve;

use eckart::linalg::Cutoff;
use pyo3::prelude::*;

use crate::array::{Array, Float};
use crate::stack::Stack;

type Object<'py> = Bound<'py, PyAny>;

/// The leading term of a factorization's work. Each routine multiplies it by its own constant.
fn cubic((rows, cols): (usize, usize), constant: usize) -> usize {
    rows.saturating_mul(cols).saturating_mul(rows.min(cols)).saturating_mul(constant)
}

/// Constants for [`cubic`]: elimination and reflections, then the iterations of eigen and SVD.
const DIRECT: usize = 3;
const ITERATIVE: usize = 25;

/// The rank cut-off of each matrix in a stack.
struct Cutoffs<'a> {
    values: Option<Stack<'a, f64>>,
    kind: fn(f64) -> Cutoff,
}

impl<'a> Cutoffs<'a> {
    fn new<T: Float>(
        matrices: &mut Stack<T>,
        values: Option<&'a Array<f64>>,
        kind: fn(f64) -> Cutoff,
    ) -> PyResult<Self> {
        let mut values = values.map(|values| Stack::new(values, 0));
        values.as_mut().map(|values| matrices.broadcast(values)).transpose()?;
        Ok(Self { values, kind })
    }

    fn get(&self, index: usize) -> Cutoff {
        let value = self.values.as_ref().map(|values| values.get(index).get(0, 0));
        value.map_or(Cutoff::Default, self.kind)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    factor::register(module)?;
    measure::register(module)?;
    solve::register(module)
}
