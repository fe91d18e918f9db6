//! Raw memory: foreign arrays, large allocations and prefetching.

use std::hint::black_box;

use crate::error::Result;
use crate::matrix::{Matrix, Order, Real, Ref, View};

impl<T> View<'_, T> {
    /// Borrows memory that another library owns. Strides count elements and may be zero or negative.
    ///
    /// # Safety
    ///
    /// `pointer` must be aligned and not null. For every `i < rows` and `j < cols`, the element at
    /// `pointer + i·row_stride + j·col_stride` must lie in one allocation, be initialised, and not
    /// be written while the view lives.
    pub unsafe fn from_raw_parts(
        pointer: *const T,
        rows: usize,
        cols: usize,
        row_stride: isize,
        col_stride: isize,
    ) -> Self {
        // SAFETY: the caller promises exactly what faer asks for.
        Self(unsafe { Ref::from_raw_parts(pointer, rows, cols, row_stride, col_stride) })
    }
}

/// A matrix of zeros that may be large.
pub(crate) fn allocate<T: Real>(rows: usize, cols: usize, order: Order) -> Result<Matrix<T>> {
    let mut matrix = match order {
        Order::ColumnMajor => Matrix::zeros(rows, cols)?,
        Order::RowMajor => Matrix::zeros(cols, rows)?.transposed(),
    };
    ask_for_huge_pages(matrix.values_mut());
    Ok(matrix)
}

/// A column-major matrix of zeros that is then added to. Reading a fresh page before writing it
/// would fault twice and interrupt every other thread, so each page is written first.
pub(crate) fn accumulator(rows: usize, cols: usize) -> Result<Matrix> {
    const PAGE_ENTRIES: usize = 512;
    let mut matrix = allocate(rows, cols, Order::ColumnMajor)?;
    matrix.values_mut().iter_mut().step_by(PAGE_ENTRIES).for_each(|x| *x = black_box(0.0));
    Ok(matrix)
}

/// Faulting in a large result by 4 kB pages can take longer than computing it.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let length = size_of_val(values).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies inside `values`, and this advice never changes its contents.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_values: &mut [T]) {}

/// Memory that the next block will read. Kernels fetch it a little at a time between their
/// multiplications, so that waiting for memory and arithmetic overlap.
#[derive(Clone, Copy, Default)]
pub(super) struct Ahead {
    address: usize,
    bytes: usize,
}

impl Ahead {
    /// The memory of `rows`, if they lie close together.
    pub(super) fn of<T>(rows: Ref<T>) -> Self {
        let stride = rows.row_stride().max(0) as usize;
        let compact = rows.col_stride() == 1 && stride <= 2 * rows.ncols();
        let bytes = if compact { rows.nrows() * stride * size_of::<T>() } else { 0 };
        Self { address: rows.as_ptr().addr(), bytes }
    }

    /// The first `share` of the memory, and the rest.
    pub(super) fn split(self, share: f64) -> (Self, Self) {
        let bytes = (self.bytes as f64 * share) as usize;
        (Self { bytes, ..self }, Self { address: self.address + bytes, bytes: self.bytes - bytes })
    }

    /// A cursor that covers the memory in this many steps.
    pub(super) fn spread_over(self, steps: usize) -> Prefetcher {
        let step = (self.bytes << FRACTION_BITS) / steps.max(1);
        let step = step.min(CACHE_LINE << FRACTION_BITS);
        Prefetcher { address: self.address, offset: 0, step }
    }
}

pub(super) const CACHE_LINE: usize = 64;
/// A step of a wide product covers only a byte or two, so it is kept in fixed point.
const FRACTION_BITS: usize = 6;

pub(super) struct Prefetcher {
    address: usize,
    offset: usize,
    step: usize,
}

impl Prefetcher {
    #[inline(always)]
    pub(super) fn step(&mut self) {
        prefetch(self.address.wrapping_add(self.offset >> FRACTION_BITS));
        self.offset += self.step;
    }
}

/// Starts loading the cache line at an address, on processors where stable Rust can ask for that.
#[inline(always)]
pub(super) fn prefetch(_address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and never faults whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(_address));
    }
}
