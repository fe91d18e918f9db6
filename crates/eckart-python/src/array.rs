//! NumPy arrays as the engine's views, and the engine's matrices as NumPy arrays.
//!
//! Views are read without the GIL. As with NumPy's own routines, a program must not write to an
//! array from another thread during a call.

use std::borrow::Cow;
use std::ptr::NonNull;

use eckart::{Data, Matrix, Order, Real, View};
use numpy::ndarray::{Array2, ShapeBuilder};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::error::UnsupportedTypeError;

/// `f32` or `f64`.
pub trait Float: Real + Element {}
impl<T: Real + Element> Float for T {}

/// An array whose elements can be read in place: aligned, and in this machine's byte order.
/// As an argument it takes anything array-like and real, and copies only what is not so already.
pub struct Array<'py, T>(Bound<'py, PyArrayDyn<T>>);

impl<'py, T: Element + Copy> Array<'py, T> {
    /// The object itself, if it needs no conversion.
    pub fn in_place(object: &Bound<'py, PyAny>) -> Option<Self> {
        let array = object.cast::<PyArrayDyn<T>>().ok()?;
        let whole_strides = array.strides().iter().all(|step| step % size_of::<T>() as isize == 0);
        (whole_strides && array.data().is_aligned()).then(|| Self(array.clone()))
    }

    fn converted(array: &Bound<'py, PyUntypedArray>) -> PyResult<Self> {
        if let Some(array) = Self::in_place(array) {
            return Ok(array);
        }
        // A fresh copy is aligned and has whole strides.
        Ok(Self(array.call_method1("astype", (T::get_dtype(array.py()),))?.cast_into()?))
    }

    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// The step along one axis, in elements.
    pub fn stride(&self, axis: usize) -> isize {
        self.0.strides()[axis] / size_of::<T>() as isize
    }

    /// The first element. It is never null, and may be read only if the array is not empty.
    pub fn pointer(&self) -> *const T {
        NonNull::new(self.0.data()).unwrap_or(NonNull::dangling()).as_ptr()
    }

    /// The array as a matrix; it must have two axes.
    pub fn matrix(&self) -> PyResult<View<'_, T>> {
        self.expect_axes(2)?;
        self.columns()
    }

    /// The array as a matrix, where a vector is one column.
    #[expect(unsafe_code, reason = "NumPy's strides have no safe counterpart")]
    pub fn columns(&self) -> PyResult<View<'_, T>> {
        let (rows, cols, column_stride) = match *self.shape() {
            [rows] => (rows, 1, rows as isize),
            [rows, cols] => (rows, cols, self.stride(1)),
            _ => return Err(self.wrong_axes(2)),
        };
        // SAFETY: the shape and strides are the array's own, it is aligned, and `self` keeps it alive.
        Ok(unsafe {
            View::from_raw_parts(self.pointer(), rows, cols, self.stride(0), column_stride)
        })
    }

    /// The array as a slice; it must have one axis, and is copied if it has gaps.
    pub fn vector(&self) -> PyResult<Cow<'_, [T]>> {
        self.expect_axes(1)?;
        if let Some(values) = self.contiguous() {
            return Ok(Cow::Borrowed(values));
        }
        let (column, mut values) = (self.columns()?, Vec::new());
        values
            .try_reserve_exact(column.rows())
            .map_err(|e| PyMemoryError::new_err(e.to_string()))?;
        values.extend((0..column.rows()).map(|row| column.get(row, 0)));
        Ok(Cow::Owned(values))
    }

    /// All elements in the order of memory, if there are no gaps between them.
    #[expect(unsafe_code, reason = "rust-numpy's checked borrows cost as much as a small solve")]
    pub fn contiguous(&self) -> Option<&[T]> {
        // SAFETY: these bindings never write to an argument, and `self` keeps it alive.
        unsafe { self.0.as_slice() }.ok()
    }

    fn expect_axes(&self, count: usize) -> PyResult<()> {
        if self.shape().len() == count { Ok(()) } else { Err(self.wrong_axes(count)) }
    }

    fn wrong_axes(&self, count: usize) -> PyErr {
        let shape = tuple_text(self.shape());
        PyValueError::new_err(format!("expected a {count}-D array, but its shape is {shape}"))
    }
}

impl<'py, T: Element + Copy> FromPyObject<'_, 'py> for Array<'py, T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Self::in_place(&object).map_or_else(|| Self::converted(&real_array(&object)?), Ok)
    }
}

/// An array of either type: half and single precision are read as `f32`, all else as `f64`.
pub enum Floats<'py> {
    F32(Array<'py, f32>),
    F64(Array<'py, f64>),
}

/// Evaluates an expression on the [`Array`] inside some [`Floats`], whichever type it has.
macro_rules! with_floats {
    ($floats:expr, |$array:ident| $body:expr) => {
        match $floats {
            $crate::array::Floats::F32($array) => $body,
            $crate::array::Floats::F64($array) => $body,
        }
    };
}
pub(crate) use with_floats;

impl<'py> Floats<'py> {
    /// The array as a slice of `f64`; it must have one axis.
    pub fn widened(&self) -> PyResult<Cow<'_, [f64]>> {
        match self {
            Self::F32(array) => Ok(array.vector()?.iter().copied().map(f64::from).collect()),
            Self::F64(array) => array.vector(),
        }
    }

    /// The array as a matrix, where a vector is one column.
    pub fn columns(&self) -> PyResult<Data<'_>> {
        with_floats!(self, |array| array.columns().map(Data::from))
    }

    pub fn into_f64(self) -> PyResult<Array<'py, f64>> {
        with_floats!(self, |array| Array::converted(array.0.as_untyped()))
    }
}

impl<'py> FromPyObject<'_, 'py> for Floats<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Some(array) = Array::in_place(&object) {
            return Ok(Self::F64(array));
        }
        if let Some(array) = Array::in_place(&object) {
            return Ok(Self::F32(array));
        }
        let array = real_array(&object)?;
        let dtype = array.dtype();
        if dtype.kind() == b'f' && dtype.itemsize() <= size_of::<f32>() {
            Array::converted(&array).map(Self::F32)
        } else {
            Array::converted(&array).map(Self::F64)
        }
    }
}

/// `numpy.asarray`, refusing the types that a cast to floats would mangle.
fn real_array<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyUntypedArray>> {
    static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let array = AS_ARRAY.import(object.py(), "numpy", "asarray")?.call1((object,))?;
    let array = array.cast_into::<PyUntypedArray>()?;
    match array.dtype().kind() {
        b'b' | b'i' | b'u' | b'f' => Ok(array),
        b'O' if array.ndim() > 0 => Ok(array),
        b'O' => Err(UnsupportedTypeError::new_err(format!(
            "expected a dense array of real numbers, not {}",
            object.get_type().name()?
        ))),
        _ => Err(UnsupportedTypeError::new_err(format!(
            "array type {} is unsupported: the input must be real numbers",
            array.dtype()
        ))),
    }
}

/// Hands a matrix's memory over to NumPy.
pub fn to_numpy<T: Element + Copy>(py: Python<'_>, matrix: Matrix<T>) -> Bound<'_, PyArray2<T>> {
    let shape = (matrix.rows(), matrix.cols()).set_f(matrix.order() == Order::ColumnMajor);
    let array = Array2::from_shape_vec(shape, matrix.into_vec());
    PyArray2::from_owned_array(py, array.expect("a matrix holds rows × columns values"))
}

/// Returns a NumPy array of the matrix that the body computes, with its type set to `f32` or `f64`.
macro_rules! in_precision {
    ($py:expr, $single:expr, |$type:ident| $body:expr) => {
        if $single {
            type $type = f32;
            Ok($crate::array::to_numpy($py, $body).into_any())
        } else {
            type $type = f64;
            Ok($crate::array::to_numpy($py, $body).into_any())
        }
    };
}
pub(crate) use in_precision;

/// Column numbers as an array that can index.
pub fn to_indices(py: Python<'_>, indices: Vec<usize>) -> Bound<'_, PyArray1<isize>> {
    PyArray1::from_iter(py, indices.into_iter().map(usize::cast_signed))
}

/// A shape or an index as Python prints it.
pub fn tuple_text(numbers: &[usize]) -> String {
    let texts: Vec<String> = numbers.iter().map(usize::to_string).collect();
    format!("({}{})", texts.join(", "), if numbers.len() == 1 { "," } else { "" })
}
