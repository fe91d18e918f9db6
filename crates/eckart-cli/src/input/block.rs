//! Rows as the engine takes them.

use std::sync::Arc;

use eckart::{Data, Order, Rows, View};
use eckart_io::table::SparseMatrix;

use crate::Result;

/// Dense features are in row order, with their width.
#[derive(Debug)]
pub(crate) enum Features {
    Double(Vec<f64>, usize),
    /// Kept in the file's type, since its rounding decides the rank and the digits to trust.
    Single(Vec<f32>, usize),
    Sparse(Arc<SparseMatrix>),
}

impl Features {
    pub(super) fn dense(values: Vec<f64>, width: usize, single_precision: bool) -> Self {
        if single_precision {
            Self::Single(values.into_iter().map(|x| x as f32).collect(), width)
        } else {
            Self::Double(values, width)
        }
    }

    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Double(values, width) => values.len() / width,
            Self::Single(values, width) => values.len() / width,
            Self::Sparse(matrix) => matrix.rows(),
        }
    }

    pub(super) fn dense_bytes(&self) -> usize {
        match self {
            Self::Double(values, _) => size_of_val(&values[..]),
            Self::Single(values, _) => size_of_val(&values[..]),
            Self::Sparse(_) => 0,
        }
    }

    pub(crate) fn data(&self) -> Result<Data<'_>> {
        let (rows, order) = (self.rows(), Order::RowMajor);
        Ok(match self {
            Self::Double(values, width) => View::from_slice(values, rows, *width, order)?.into(),
            Self::Single(values, width) => View::from_slice(values, rows, *width, order)?.into(),
            Self::Sparse(matrix) => matrix.view()?.into(),
        })
    }
}

/// The cells that colour a report's points; a missing one is NaN or empty.
#[derive(Debug)]
pub(crate) enum Colors {
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

/// Consecutive rows of the input. Features, targets and weights are those of the kept rows only.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) features: Features,
    pub(crate) targets: Option<Vec<f64>>,
    pub(crate) weights: Option<Vec<f64>>,
    /// For every row of the input, whether it is complete.
    pub(crate) kept: Vec<bool>,
    pub(crate) labels: Option<Vec<String>>,
    pub(crate) colors: Option<Colors>,
    /// Missing cells in each slot of the encoder; empty if there are none.
    pub(super) missing: Vec<u64>,
}

impl Block {
    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        Ok(Rows {
            features: self.features.data()?,
            targets: self.targets.as_deref().map(|y| View::column_vector(y).into()),
            weights: self.weights.as_deref(),
        })
    }

    /// Appends what [`rows`](Self::rows) gives of a later block of the same pass.
    pub(super) fn append(&mut self, later: &Self) {
        match (&mut self.features, &later.features) {
            (Features::Double(values, _), Features::Double(more, _)) => values.extend(more),
            (Features::Single(values, _), Features::Single(more, _)) => values.extend(more),
            _ => unreachable!("a pass is dense blocks of one type, or a single sparse one"),
        }
        for (ours, theirs) in
            [(&mut self.targets, &later.targets), (&mut self.weights, &later.weights)]
        {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.extend(theirs));
        }
    }

    /// Forgets the rows and keeps their room.
    pub(super) fn clear(&mut self) {
        match &mut self.features {
            Features::Double(values, _) => values.clear(),
            Features::Single(values, _) => values.clear(),
            Features::Sparse(_) => {}
        }
        self.targets.iter_mut().chain(&mut self.weights).for_each(Vec::clear);
    }
}
