//! Runs a routine on every matrix of an array, as NumPy's `linalg` does, but in parallel.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use eckart::{Error, Matrix, Order, View};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::array::{Array, to_numpy, tuple_text};
use crate::error::{LinAlgError, to_linalg};
use crate::run::interruptible;

/// Less work than this ends in microseconds, and getting the GIL back could take milliseconds.
const FLOPS_WORTH_THE_GIL: usize = 20_000;
/// Allocations and checks cost about this much for each matrix, however small.
const FLOPS_OF_OVERHEAD: usize = 2_000;

/// A length and a stride in elements.
type Axis = (usize, isize);

/// The matrices of an array, numbered in row-major order of its leading axes.
pub struct Stack<'a, T> {
    first: *const T,
    leading: Vec<Axis>,
    rows: Axis,
    cols: Axis,
    array: PhantomData<&'a T>,
}

// SAFETY: a stack only reads through its pointer, so it is shared like the `&T` it stands for.
#[expect(unsafe_code, reason = "the stack holds a raw pointer")]
unsafe impl<T: Sync> Sync for Stack<'_, T> {}

impl<'a, T: Element + Copy> Stack<'a, T> {
    /// The last two axes hold the matrices.
    pub fn matrices(array: &'a Array<T>) -> PyResult<Self> {
        match array.shape().len() {
            axes @ 0..2 => Err(LinAlgError::new_err(format!(
                "{axes}-dimensional array given. Array must be at least two-dimensional"
            ))),
            _ => Ok(Self::new(array, 2)),
        }
    }

    /// The last two axes hold square matrices.
    pub fn squares(array: &'a Array<T>) -> PyResult<Self> {
        let stack = Self::matrices(array)?;
        match stack.shape() {
            (rows, cols) if rows == cols => Ok(stack),
            (rows, cols) => Err(to_linalg(Error::NotSquare { rows, cols }, None)),
        }
    }

    /// The last `inner` axes hold the matrices: with one they are columns, with none 1×1.
    pub fn new(array: &'a Array<T>, inner: usize) -> Self {
        let axis = |axis| (array.shape()[axis], array.stride(axis));
        let outer = array.shape().len() - inner;
        Self {
            first: array.pointer(),
            leading: (0..outer).map(axis).collect(),
            rows: if inner > 0 { axis(outer) } else { (1, 1) },
            cols: if inner > 1 { axis(outer + 1) } else { (1, 1) },
            array: PhantomData,
        }
    }

    /// The rows and columns of each matrix.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows.0, self.cols.0)
    }

    /// The lengths of the leading axes.
    pub fn leading(&self) -> Vec<usize> {
        self.leading.iter().map(|&(length, _)| length).collect()
    }

    /// Gives both stacks the same leading axes, by NumPy's rules.
    pub fn broadcast<U: Element + Copy>(&mut self, other: &mut Stack<U>) -> PyResult<()> {
        let given = [self.leading(), other.leading()];
        let axes = self.leading.len().max(other.leading.len());
        for leading in [&mut self.leading, &mut other.leading] {
            leading.splice(0..0, vec![(1, 0); axes - leading.len()]);
        }
        for (ours, theirs) in self.leading.iter_mut().zip(&mut other.leading) {
            match (ours.0, theirs.0) {
                (length, other_length) if length == other_length => {}
                (1, length) => *ours = (length, 0),
                (length, 1) => *theirs = (length, 0),
                _ => {
                    let [ours, theirs] = given.map(|shape| tuple_text(&shape));
                    return Err(PyValueError::new_err(format!(
                        "stacks of shapes {ours} and {theirs} could not be broadcast together"
                    )));
                }
            }
        }
        Ok(())
    }

    /// One matrix. Panics if the stack has none.
    #[expect(unsafe_code, reason = "NumPy's strides have no safe counterpart")]
    pub fn get(&self, mut index: usize) -> View<'a, T> {
        let mut first = self.first;
        for &(length, stride) in self.leading.iter().rev() {
            first = first.wrapping_offset((index % length) as isize * stride);
            index /= length;
        }
        // SAFETY: each position is below its axis's length, a broadcast axis has stride 0, and all
        // other lengths and strides are those of the aligned array that `'a` keeps alive.
        unsafe { View::from_raw_parts(first, self.rows.0, self.cols.0, self.rows.1, self.cols.1) }
    }

    /// Calls `each` with every matrix's number. Output `i` has the leading axes, then `shapes[i]`.
    pub fn map<'py, O: Element + Copy, const N: usize>(
        &self,
        py: Python<'py>,
        shapes: [&[usize]; N],
        flops_each: usize,
        each: &Routine<O, N>,
    ) -> PyResult<[Bound<'py, PyAny>; N]> {
        if self.leading.is_empty() {
            let parts = compute(py, flops_each, || each(0))?;
            return all_ok(parts.map(|part| part.into_python(py)));
        }
        map_stack(py, &self.leading(), shapes, flops_each, each)
    }
}

/// What is done to one matrix of a stack.
pub type Routine<'a, O, const N: usize> = dyn Fn(usize) -> eckart::Result<[Part<O>; N]> + Sync + 'a;

/// One output for one matrix.
pub enum Part<T> {
    Scalar(T),
    Vector(Vec<T>),
    Matrix(Matrix<T>),
}

impl<T: Element + Copy> Part<T> {
    pub fn into_python(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        match self {
            // Indexing gives NumPy's scalar type, where a plain conversion would give a `float`.
            Self::Scalar(value) => PyArray1::from_slice(py, &[value]).get_item(0),
            Self::Vector(values) => Ok(PyArray1::from_vec(py, values).into_any()),
            Self::Matrix(matrix) => Ok(to_numpy(py, matrix).into_any()),
        }
    }

    fn write_by_rows(&self, slot: &mut [T]) {
        match self {
            Self::Scalar(value) => slot.copy_from_slice(&[*value]),
            Self::Vector(values) => slot.copy_from_slice(values),
            Self::Matrix(matrix) if matrix.order() == Order::RowMajor => {
                slot.copy_from_slice(matrix.as_slice());
            }
            Self::Matrix(matrix) => {
                for (j, column) in matrix.as_slice().chunks(matrix.rows().max(1)).enumerate() {
                    for (i, &value) in column.iter().enumerate() {
                        slot[i * matrix.cols() + j] = value;
                    }
                }
            }
        }
    }
}

/// Runs one routine of `eckart.linalg`, without the GIL if it is long enough.
pub fn compute<R: Send>(
    py: Python<'_>,
    flops: usize,
    work: impl FnOnce() -> eckart::Result<R> + Send,
) -> PyResult<R> {
    let result = if flops < FLOPS_WORTH_THE_GIL { work() } else { interruptible(py, work)? };
    result.map_err(|error| to_linalg(error, None))
}

fn map_stack<'py, O: Element + Copy, const N: usize>(
    py: Python<'py>,
    leading: &[usize],
    shapes: [&[usize]; N],
    flops_each: usize,
    each: &Routine<O, N>,
) -> PyResult<[Bound<'py, PyAny>; N]> {
    let outputs = all_ok(shapes.map(|shape| zeros::<O>(py, [leading, shape].concat())))?;
    let slots: [_; N] = std::array::from_fn(|i| Slots::new(&outputs[i], shapes[i]));
    // NumPy has just checked that this product does not overflow.
    let count = leading.iter().product();
    let failure = Mutex::new(None);
    let fill = |range: Range<usize>| {
        range.into_iter().try_for_each(|index| {
            let parts = each(index).map_err(|error| keep_first(&failure, index, error))?;
            for (part, slots) in parts.iter().zip(&slots) {
                // SAFETY: `map_parallel` gives each index below `count` to one thread, once.
                #[expect(unsafe_code, reason = "threads fill disjoint parts of one array")]
                unsafe {
                    slots.fill(index, part);
                }
            }
            Ok(())
        })
    };
    let flops_each = flops_each.saturating_add(FLOPS_OF_OVERHEAD);
    let outcome = interruptible(py, || eckart::map_parallel(count, flops_each, fill))?;
    if let Some((index, error)) = failure.into_inner().unwrap_or_else(PoisonError::into_inner) {
        return Err(to_linalg(error, Some(&place(index, leading))));
    }
    outcome.map_err(|error| to_linalg(error, None))?;
    Ok(outputs.map(Bound::into_any))
}

/// Notes the failure of the lowest index so far, and returns the error that stops the other threads.
fn keep_first(failure: &Mutex<Option<(usize, Error)>>, index: usize, error: Error) -> Error {
    let mut failure = failure.lock().unwrap_or_else(PoisonError::into_inner);
    if failure.as_ref().is_none_or(|&(known, _)| index < known) {
        *failure = Some((index, error));
    }
    Error::Cancelled
}

/// A matrix's position along the leading axes, written as an index.
fn place(mut index: usize, leading: &[usize]) -> String {
    let mut position = vec![0; leading.len()];
    for (position, length) in position.iter_mut().zip(leading).rev() {
        *position = index % length;
        index /= length;
    }
    format!("{position:?}")
}

/// `numpy.zeros`, which raises `MemoryError` where rust-numpy's constructors panic.
fn zeros<T: Element>(py: Python<'_>, shape: Vec<usize>) -> PyResult<Bound<'_, PyArrayDyn<T>>> {
    static ZEROS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(ZEROS.import(py, "numpy", "zeros")?.call1((shape, T::get_dtype(py)))?.cast_into()?)
}

fn all_ok<T, const N: usize>(results: [PyResult<T>; N]) -> PyResult<[T; N]> {
    let values: Vec<T> = results.into_iter().collect::<PyResult<_>>()?;
    Ok(values.try_into().unwrap_or_else(|_| unreachable!("there is one value for each result")))
}

/// A new row-major array that nothing else can see yet, cut into one slot for each matrix.
struct Slots<'a, T> {
    first: *mut T,
    size: usize,
    array: PhantomData<&'a mut T>,
}

// SAFETY: all access is through `fill`, whose callers keep to their own slots.
#[expect(unsafe_code, reason = "threads fill disjoint parts of one array")]
unsafe impl<T: Send> Sync for Slots<'_, T> {}

impl<'a, T: Element + Copy> Slots<'a, T> {
    fn new(array: &'a Bound<'_, PyArrayDyn<T>>, slot_shape: &[usize]) -> Self {
        Self { first: array.data(), size: slot_shape.iter().product(), array: PhantomData }
    }

    /// # Safety
    ///
    /// The slot must exist, and no other thread may be filling it.
    #[expect(unsafe_code, reason = "threads fill disjoint parts of one array")]
    unsafe fn fill(&self, index: usize, part: &Part<T>) {
        // SAFETY: the slot lies in the initialised array, and the caller has it alone.
        let slot =
            unsafe { std::slice::from_raw_parts_mut(self.first.add(index * self.size), self.size) };
        part.write_by_rows(slot);
    }
}
