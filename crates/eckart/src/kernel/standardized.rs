//! The input as the passes see it: shifted, scaled and weighted, one block at a time.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use faer::prelude::{Reborrow, ReborrowMut};

use super::convert::Conversion;
use super::lane::Lane;
use super::memory::Ahead;
use super::moments::sparse_moments;
use super::{Block, Split, allocate, vector};
use crate::error::{Input, Result};
use crate::matrix::{
    Data, Matrix, Mut, Order, Precision, Real, Ref, Regrouped, Rows, Sparse, View, column,
    column_mut,
};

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

    fn push(&mut self, origin: f64, size: f64) {
        self.origin.push(origin);
        self.rest.push(0.0);
        self.scale.push(vector::normalizer(size));
    }

    /// Appends the columns of a dense matrix, judged by some of its rows.
    fn push_sampled<T: Real>(&mut self, view: View<T>, sample: &[usize], centre: bool) {
        for j in 0..view.cols() {
            let values = sample.iter().map(|&i| view.get(i, j).to_f64());
            // Averaging differences from one entry leaves a constant column exactly zero.
            let first = values.clone().next().filter(|_| centre).unwrap_or(0.0);
            let share = 1.0 / sample.len().max(1) as f64;
            let (mean, size) = values.fold((0.0, 0.0_f64), |(mean, size), value| {
                (mean + (value - first) * share, size.max((value - first).abs()))
            });
            // With a short shift, the differences of short numbers are exact, and so is their sum.
            let unit = vector::normalizer(size);
            let shift = (mean * unit * SHIFT_STEPS).round() / SHIFT_STEPS / unit;
            self.push(if centre { first + shift } else { 0.0 }, size);
        }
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
    pub(super) has_small_means: bool,
    regrouped: Arc<OnceLock<Option<Regrouped>>>,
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

    /// Columns scaled by powers of two to a size near 1, as far as a sample of rows can tell. With
    /// `centre` they are also shifted near their means, and a column of ones comes first, so that
    /// one pass finds the exact means along with everything else.
    pub(crate) fn sampled(rows: Rows<'a>, centre: bool) -> Result<Self> {
        let sample = sample_rows(rows);
        let mut columns = Columns::default();
        if centre {
            columns.push(0.0, 1.0);
        }
        for part in rows.parts() {
            match part {
                Data::F32(view) => columns.push_sampled(view, &sample, centre),
                Data::F64(view) => columns.push_sampled(view, &sample, centre),
                Data::Sparse(sparse) => {
                    let moments = sparse_moments(sparse, rows.weights)?;
                    for j in 0..sparse.cols() {
                        match centre {
                            true => columns.push(moments.origin[j], moments.spread[j]),
                            false => columns.push(0.0, moments.norm(j)),
                        }
                    }
                }
            }
        }
        Ok(Self { ones: centre, ..Self::new(rows, columns) })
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
        self.fill_fetching(range, 0, out, Ahead::default());
    }

    /// Like [`Self::fill`], for a pass that then spends `flops` on each entry. Fetching the next
    /// block is shared between the two in proportion, and the second share is returned.
    pub(super) fn load<T: Real>(&self, range: Range<usize>, out: Mut<T>, flops: usize) -> Ahead {
        self.load_columns(range, 0, out, flops)
    }

    /// Like [`Self::load`], for as many columns from `first` on as `out` has.
    pub(super) fn load_columns<T: Real>(
        &self,
        range: Range<usize>,
        first: usize,
        out: Mut<T>,
        flops: usize,
    ) -> Ahead {
        /// Transposing an entry takes as long as this many operations. A plain copy is quick, and
        /// the hardware fetches for it.
        const TRANSPOSING_FLOPS: f64 = 12.0;
        let own = if out.row_stride() == 1 { TRANSPOSING_FLOPS } else { 0.0 };
        let (now, later) = self.ahead_of(&range).split(own / (own + flops.max(1) as f64));
        self.fill_fetching(range, first, out, now);
        later
    }

    fn fill_fetching<T: Real>(
        &self,
        range: Range<usize>,
        left: usize,
        out: Mut<T>,
        mut ahead: Ahead,
    ) {
        static ONES: [f64; NARROW_ROWS] = [1.0; NARROW_ROWS];
        let across = left..left + out.ncols();
        let (rows, wanted, mut out) = match self.transposed {
            false => (range, across, out),
            true => (across, range, out.transpose_mut()),
        };
        let roots: Cow<[f64]> = match self.rows.weights {
            Some(weights) => weights[rows.clone()].iter().map(|weight| weight.sqrt()).collect(),
            None => ONES.get(..rows.len()).map_or_else(|| vec![1.0; rows.len()].into(), Cow::from),
        };
        let mut first = usize::from(self.ones);
        if self.ones && wanted.start == 0 {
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

    /// Runs a pass that sums squares in the given precision. If those show that the sample
    /// misjudged a column's size, this rescales the columns and runs it again; if the input is not
    /// finite, this finds where.
    pub(crate) fn with_safe_scales<R>(
        &mut self,
        precision: Precision,
        pass: impl Fn(&Self) -> Result<R>,
        squares: impl Fn(&R) -> Vec<f64>,
    ) -> Result<R> {
        let safe = safe_squares(precision);
        let result = pass(self)?;
        let sums = squares(&result);
        if sums.iter().all(|sum| safe.contains(sum)) {
            return Ok(result);
        }
        let scale = self.columns.scale.clone();
        let sizes = self.rescale()?;
        if sums.iter().zip(&sizes).all(|(sum, &size)| safe.contains(sum) || size == 0.0) {
            self.columns.scale = scale;
            return Ok(result);
        }
        pass(self)
    }

    /// Scales each column by its largest entry, and returns those, unless one is not finite.
    pub(crate) fn rescale(&mut self) -> Result<Vec<f64>> {
        let sizes = self.largest_entries()?;
        if !vector::all_finite(&sizes) {
            return Err(self.rows.explain_non_finite("the distance between two entries"));
        }
        self.columns.scale = sizes.iter().copied().map(vector::normalizer).collect();
        Ok(sizes)
    }

    /// The largest magnitude in each column before scaling.
    fn largest_entries(&self) -> Result<Vec<f64>> {
        let width = self.width();
        let mut unscaled = self.clone();
        unscaled.columns.scale.fill(1.0);
        let split = self.split(Order::ColumnMajor, 0.0, 8 * width);
        let larger = |most: &mut f64, size: f64| *most = vector::max_abs(&[*most, size]);
        split.sum(
            || Ok((Block::new(split.block(), width, Order::ColumnMajor)?, vec![0.0; width])),
            |block, sizes, range| {
                let mut block = block.rows(range.len());
                unscaled.fill(range, block.rb_mut());
                for (j, most) in sizes.iter_mut().enumerate() {
                    larger(most, vector::max_abs(column(block.rb(), j)));
                }
                Ok(())
            },
            |sizes, other| sizes.iter_mut().zip(other).for_each(|(most, size)| larger(most, size)),
        )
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

/// Sums of squares within this range have lost nothing to overflow or underflow.
pub(super) fn safe_squares(precision: Precision) -> Range<f64> {
    match precision {
        Precision::Single => 1e-15..1e25,
        Precision::Double => 1e-150..1e150,
    }
}

/// Reading an entry from memory takes as long as this many operations.
pub(super) const READ_FLOPS: usize = 24;
/// Entries of a block that fit in half of a second-level cache.
const CACHED_ENTRIES: usize = 1 << 15;
/// Blocks of so few columns get more rows, or starting one would take as long as its work.
pub(super) const NARROW_WIDTH: usize = 8;
pub(super) const NARROW_ROWS: usize = 1536;
/// The shift is a whole number of this many steps to a column's size.
const SHIFT_STEPS: f64 = 65536.0;
const COPY_ROWS: usize = 256;
/// A sample this large puts the origin within a sixteenth of the spread from the mean.
const SAMPLE_ROWS: usize = 256;

/// Rows at equal steps of cumulative weight, so that their plain mean is near the weighted one.
fn sample_rows(rows: Rows) -> Vec<usize> {
    let count = rows.count();
    let wanted = (count / 16).clamp(8, SAMPLE_ROWS);
    let Some(weights) = rows.weights else {
        let wanted = wanted.min(count);
        return (0..wanted).map(|step| (2 * step + 1) * count / (2 * wanted)).collect();
    };
    let step = vector::sum(weights) / wanted as f64;
    let (mut sample, mut passed) = (Vec::with_capacity(wanted), 0.0);
    for (row, weight) in weights.iter().enumerate() {
        passed += weight;
        while sample.len() < wanted && passed > (sample.len() as f64 + 0.5) * step {
            sample.push(row);
        }
    }
    sample
}

/// A column-major `f64` copy of input that must be finite.
pub(crate) fn widen(data: Data, input: Input) -> Result<Matrix> {
    let copy = Standardized::copy(data)?;
    if !vector::all_finite(copy.as_slice()) {
        data.check_finite(input)?;
    }
    Ok(copy)
}
