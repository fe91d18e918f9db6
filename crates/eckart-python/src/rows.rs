//! The dense or sparse rows that models are fitted to.

use eckart::{Data, Error, Sparse, SparseIndex};
use numpy::{Element, PyUntypedArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::array::{Array, Floats, with_floats};
use crate::error::to_python;
use crate::run::{interruptible, run};

/// A NumPy array, or a SciPy matrix in CSR or CSC form.
pub enum Table<'py> {
    Dense(Floats<'py>),
    Sparse(Compressed<'py>),
}

pub struct Compressed<'py> {
    shape: (usize, usize),
    by_rows: bool,
    indices: Indices<'py>,
    values: Floats<'py>,
}

/// Offsets, then indices.
enum Indices<'py> {
    I32([Array<'py, i32>; 2]),
    I64([Array<'py, i64>; 2]),
}

impl Table<'_> {
    pub fn data(&self) -> PyResult<Data<'_>> {
        match self {
            Self::Dense(floats) => with_floats!(floats, |array| array.matrix().map(Data::from)),
            Self::Sparse(matrix) => match &matrix.indices {
                Indices::I32(indices) => matrix.validated(indices),
                Indices::I64(indices) => matrix.validated(indices),
            },
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Table<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyUntypedArray>() {
            return object.extract().map(Self::Dense);
        }
        let by_rows = match object.getattr("format")?.extract()? {
            "csr" => true,
            "csc" => false,
            other => return Err(PyValueError::new_err(format!("{other} is not CSR or CSC"))),
        };
        // `ravel` copies only an array that has gaps.
        let flat = |name: &str| object.getattr(name)?.call_method0("ravel");
        let (offsets, indices) = (flat("indptr")?, flat("indices")?);
        let indices = match (Array::in_place(&offsets), Array::in_place(&indices)) {
            (Some(offsets), Some(indices)) => Indices::I32([offsets, indices]),
            _ => Indices::I64([offsets.extract()?, indices.extract()?]),
        };
        let (shape, values) = (object.getattr("shape")?.extract()?, flat("data")?.extract()?);
        Ok(Self::Sparse(Compressed { shape, by_rows, indices, values }))
    }
}

impl Compressed<'_> {
    fn validated<'a, I: SparseIndex + Element>(
        &'a self,
        [offsets, indices]: &'a [Array<I>; 2],
    ) -> PyResult<Data<'a>> {
        let (py, (rows, cols)) = (offsets.py(), self.shape);
        let (offsets, indices) = (slice(offsets)?, slice(indices)?);
        let sparse = with_floats!(&self.values, |values| {
            let values = slice(values)?;
            let build = if self.by_rows { Sparse::csr } else { Sparse::csc };
            run(py, || build(rows, cols, offsets, indices, values))
        });
        sparse.map(Data::from)
    }
}

fn slice<'a, T: Element + Copy>(array: &'a Array<T>) -> PyResult<&'a [T]> {
    array.contiguous().ok_or_else(|| PyValueError::new_err("a sparse matrix's array has gaps"))
}

/// `eckart._inputs.Rows`: features, targets, weights, and the number of the first row in the whole.
pub struct Rows<'py> {
    features: Table<'py>,
    targets: Option<Floats<'py>>,
    weights: Option<Array<'py, f64>>,
    first_row: usize,
}

impl<'py> FromPyObject<'_, 'py> for Rows<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (features, targets, weights, first_row) = object.extract()?;
        Ok(Self { features, targets, weights, first_row })
    }
}

impl Rows<'_> {
    /// Runs `work` on these rows as [`run`] does. Errors count rows from the start of the whole.
    pub fn run<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(eckart::Rows) -> eckart::Result<R> + Send,
    ) -> PyResult<R> {
        let weights = self.weights.as_ref().map(Array::vector).transpose()?;
        let rows = eckart::Rows {
            features: self.features.data()?,
            targets: self.targets.as_ref().map(Floats::columns).transpose()?,
            weights: weights.as_deref(),
        };
        interruptible(py, || work(rows))?.map_err(|mut error| {
            if let Error::NonFinite { row, .. } | Error::NegativeWeight { row } = &mut error {
                *row += self.first_row;
            }
            to_python(error)
        })
    }
}
