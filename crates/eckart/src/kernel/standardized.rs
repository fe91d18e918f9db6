//! The input as the passes see it: shifted, scaled and weighted, one block at a time.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use faer::prelude::ReborrowMut;

use super::convert::Conversion;
use super::lane::Lane;
use super::memory::Ahead;
use super::{Split, allocate, vector};
use crate::error::{Input, Result};
use crate::matrix::{Data, Matrix, Mut, Order, Real, Ref, Regrouped, Rows, Sparse, column_mut};

/// Column `j` is read as `((entry − origin[j]) − rest[j]) · scale[j]`. The shift has two parts
/// because one `f64` cannot hold a large mean to the precision of the spread around it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    pub(crate) origin: Vec<f64>,
    pub(crate) rest: Vec<f64>,
    pub(crate) scale: Vec<f64>,
}

impl Columns {
    pub(crate) fn scaled(scale: Vec<f64>) -> Self {
        Self { origin: vec![0.0; scale.len()], rest: vec![0.0; scale.len()], scale }
    }
}

/// The matrix `√weights · [1 | features | targets]` with its columns shifted and scaled, or the
/// transpose of that. The column of ones is optional.
#[derive(Clone)]
pub(crate) struct Standardized<'a> {
    pub(crate) rows: Rows<'a>,
    pub(crate) columns: Columns,
    pub(super) ones: bool,
    pub(crate) transposed: bool,
    /// See [`Self::knowing_norm`].
    pub(super) has_small_means: bool,
    pub(super) regrouped: Arc<OnceLock<Option<Regrouped>>>,
}

impl<'a> Standardized<'a> {
    pub(crate) fn new(rows: Rows<'a>, columns: Columns) -> Self {
        Self {
            rows,
            columns,
            ones: false,
            transposed: false,
            has_small_means: false,
            regrouped: Arc::default(),
        }
    }

    /// The matrix as it is.
    pub(crate) fn plain(data: Data<'a>) -> Self {
        Self::new(data.into(), Columns::scaled(vec![1.0; data.cols()]))
    }

    pub(crate) fn transpose(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }

    /// The number of rows, along which passes run.
    pub(crate) fn length(&self) -> usize {
        if self.transposed { self.columns.scale.len() } else { self.rows.count() }
    }

    pub(crate) fn width(&self) -> usize {
        if self.transposed { self.rows.count() } else { self.columns.scale.len() }
    }

    pub(crate) fn sparse(&self) -> Option<Sparse<'a>> {
        self.rows.features.sparse()
    }

    /// The order of a block that is filled without transposing.
    pub(super) fn order(&self) -> Order {
        let order = self.rows.features.order();
        if self.transposed { order.flipped() } else { order }
    }

    /// The memory behind the block that follows `range`.
    fn ahead_of(&self, range: &Range<usize>) -> Ahead {
        let next = range.end..self.length().min(range.end + range.len());
        match if self.transposed { self.rows.features.transposed() } else { self.rows.features } {
            Data::F32(view) => Ahead::of(view.row_range(next).0),
            Data::F64(view) => Ahead::of(view.row_range(next).0),
            Data::Sparse(_) => Ahead::default(),
        }
    }

    /// Writes some rows to `out`, which has contiguous rows or columns.
    pub(crate) fn fill<T: Real>(&self, range: Range<usize>, out: Mut<T>) {
        self.fill_fetching(range, out, Ahead::default());
    }

    /// Like [`Self::fill`], for a pass that then spends `flops` on each entry. Fetching the next
    /// block is shared between the two in proportion, and the second share is returned.
    pub(super) fn load<T: Real>(&self, range: Range<usize>, out: Mut<T>, flops: usize) -> Ahead {
        /// Transposing an entry takes as long as this many operations. A plain copy is quick, and
        /// the hardware fetches for it.
        const TRANSPOSING_FLOPS: f64 = 12.0;
        let own = if out.row_stride() == 1 { TRANSPOSING_FLOPS } else { 0.0 };
        let (now, later) = self.ahead_of(&range).split(own / (own + flops.max(1) as f64));
        self.fill_fetching(range, out, now);
        later
    }

    fn fill_fetching<T: Real>(&self, range: Range<usize>, out: Mut<T>, mut ahead: Ahead) {
        static ONES: [f64; NARROW_ROWS] = [1.0; NARROW_ROWS];
        let across = 0..self.width();
        let (rows, wanted, mut out) = match self.transposed {
            false => (range, across, out),
            true => (across, range, out.transpose_mut()),
        };
        let roots: Cow<[f64]> = match self.rows.weights {
            Some(weights) => weights[rows.clone()].iter().map(|weight| weight.sqrt()).collect(),
            None => ONES.get(..rows.len()).map_or_else(|| vec![1.0; rows.len()].into(), Cow::from),
        };
        let mut first = usize::from(self.ones);
        if self.ones {
            let one = |root: &f64| T::from_f64(root * self.columns.scale[0]);
            let (ones, values) = (out.rb_mut().col_mut(0), roots.iter().map(one));
            match ones.row_stride() {
                1 => column_mut(ones.as_mat_mut(), 0)
                    .iter_mut()
                    .zip(values)
                    .for_each(|(x, y)| *x = y),
                _ => ones.iter_mut().zip(values).for_each(|(x, y)| *x = y),
            }
        }
        for part in self.rows.parts() {
            let span = wanted.start.max(first)..wanted.end.min(first + part.cols());
            if !span.is_empty() {
                let conversion = Conversion {
                    origin: &self.columns.origin[span.clone()],
                    rest: &self.columns.rest[span.clone()],
                    scale: &self.columns.scale[span.clone()],
                    roots: &roots,
                    ahead: std::mem::take(&mut ahead),
                };
                let out = out.rb_mut().subcols_mut(span.start - wanted.start, span.len());
                let span = span.start - first..span.end - first;
                self.fill_part(part, rows.clone(), span, conversion, out);
            }
            first += part.cols();
        }
    }

    fn fill_part<T: Real>(
        &self,
        part: Data,
        rows: Range<usize>,
        columns: Range<usize>,
        conversion: Conversion,
        mut out: Mut<T>,
    ) {
        match part {
            Data::F32(view) => conversion.copy(view.row_range(rows).column_range(columns).0, out),
            Data::F64(view) => conversion.copy(view.row_range(rows).column_range(columns).0, out),
            Data::Sparse(sparse) => {
                let zeros = Ref::from_repeated_ref(&0.0_f64, rows.len(), columns.len());
                conversion.copy(zeros, out.rb_mut());
                let (top, left) = (rows.start, columns.start);
                let sparse = self.readable(sparse);
                if sparse.sorted {
                    return sparse.for_each_in(rows, columns, |i, j, value| {
                        let (i, j) = (i - top, j - left);
                        out[(i, j)] = T::from_f64(conversion.entry(i, j, value));
                    });
                }
                // Duplicates must add up before they are shifted.
                let mut sums = Matrix::from_fn(rows.len(), columns.len(), |_, _| 0.0);
                sparse.for_each_in(rows, columns, |i, j, value| sums[(i - top, j - left)] += value);
                conversion.copy(sums.mat(), out);
            }
        }
    }

    /// Blocks that cut across unsorted lines would each search the whole matrix, so those are
    /// read from a regrouped copy, where memory allows one.
    fn readable<'s>(&'s self, sparse: Sparse<'s>) -> Sparse<'s> {
        let is_features = self.rows.targets.and_then(Data::sparse).is_none();
        if sparse.sorted || self.order() == Order::RowMajor || !is_features {
            return sparse;
        }
        let copy = self.regrouped.get_or_init(|| Regrouped::new(sparse).ok());
        copy.as_ref().map_or(sparse, |copy| copy.view(sparse))
    }

    /// Some rows as a column-major matrix.
    pub(crate) fn copy_rows(&self, range: Range<usize>) -> Result<Matrix> {
        let mut copy = allocate(range.len(), self.width(), Order::ColumnMajor)?;
        Split::new(range.len(), COPY_ROWS, (READ_FLOPS * self.width()) as f64, 0).write(
            copy.mat_mut(),
            || Ok(()),
            |(), part, out| {
                self.fill(range.start + part.start..range.start + part.end, out);
                Ok(())
            },
        )?;
        Ok(copy)
    }

    /// About `count` rows, in short runs that are spread evenly. That must be under half of them.
    pub(crate) fn sample(&self, count: usize) -> Result<Matrix> {
        const RUNS: usize = 48;
        let run = count.div_ceil(RUNS);
        let mut sample = allocate(RUNS * run, self.width(), Order::ColumnMajor)?;
        Split::new(RUNS * run, run, (4 * READ_FLOPS * self.width()) as f64, 0).write(
            sample.mat_mut(),
            || Ok(()),
            |(), part, out| {
                let first = part.start / run * (self.length() - run) / (RUNS - 1);
                self.fill(first..first + run, out);
                Ok(())
            },
        )?;
        Ok(sample)
    }

    pub(crate) fn to_matrix(&self) -> Result<Matrix> {
        self.copy_rows(0..self.length())
    }

    /// The input itself, if it is of this type and nothing is to be done to it.
    pub(super) fn as_view<T: Lane>(&self) -> Option<Ref<'a, T>> {
        let Columns { origin, rest, scale } = &self.columns;
        let unchanged =
            origin.iter().chain(rest).all(|&x| x == 0.0) && scale.iter().all(|&x| x == 1.0);
        let alone = !self.ones && self.rows.targets.is_none() && self.rows.weights.is_none();
        let view = T::view_of(self.rows.features).filter(|_| unchanged && alone)?.0;
        Some(if self.transposed { view.transpose() } else { view })
    }

    /// A column-major `f64` copy of a matrix as it is.
    pub(crate) fn copy(data: Data) -> Result<Matrix> {
        /// Up to this size, setting up a pass costs more than the copy.
        const TINY: usize = 32;
        let (rows, cols) = (data.rows(), data.cols());
        match data {
            Data::F64(view) if rows.max(cols) <= TINY => Ok(view.to_matrix()),
            Data::F32(view) if rows.max(cols) <= TINY => Ok(view.to_matrix().cast()),
            _ => {
                // The shifts and scales are as long as a row, so the size is tried first.
                Matrix::<f64>::check_fits(rows, cols)?;
                Standardized::plain(data).to_matrix()
            }
        }
    }

    /// Blocks for a pass that does only a few operations on each entry, and so must stay in cache.
    pub(super) fn split(&self, order: Order, flops_each: f64, state_bytes: usize) -> Split {
        let width = self.width().max(1);
        let rows = match order {
            Order::RowMajor => (CACHED_ENTRIES / width / 12 * 12).clamp(12, 384),
            // Columns are read in runs, which must be long for memory to deliver them quickly.
            Order::ColumnMajor if width <= NARROW_WIDTH => NARROW_ROWS,
            Order::ColumnMajor => (8 * CACHED_ENTRIES / width / 24 * 24).clamp(24, 384),
        };
        let flops_each = (flops_each + READ_FLOPS as f64) * width as f64;
        Split::new(self.length(), rows, flops_each, state_bytes + rows * width)
    }
}

/// Reading an entry from memory takes as long as this many operations.
pub(crate) const READ_FLOPS: usize = 24;
/// Entries of a block that fit in half of a second-level cache.
const CACHED_ENTRIES: usize = 1 << 15;
/// Blocks of so few columns get more rows, or starting one would take as long as its work.
pub(super) const NARROW_WIDTH: usize = 8;
pub(super) const NARROW_ROWS: usize = 1536;
const COPY_ROWS: usize = 256;
/// A column-major `f64` copy of input that must be finite.
pub(crate) fn widen(data: Data, input: Input) -> Result<Matrix> {
    let copy = Standardized::copy(data)?;
    if !vector::all_finite(copy.as_slice()) {
        data.check_finite(input)?;
    }
    Ok(copy)
}
