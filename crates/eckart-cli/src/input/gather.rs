//! Collecting a pass for the engine, in memory that does not depend on the number of rows.

use std::borrow::Cow;

use eckart::Summary;
use eckart_io::check_memory;

use super::block::{Block, Features};
use crate::Result;
use crate::failure::Failure;

/// Rows wait until there are this many for each column. Folding them into the summary then costs
/// little beyond reading them, and a table that ends sooner is fitted directly, by faster routes.
const ROWS_PER_COLUMN: usize = 8;

/// All the rows of a table.
pub(crate) enum Gathered {
    Whole(Box<Block>),
    Folded(Box<Summary>),
}

impl Gathered {
    pub(crate) fn summary(&self) -> Result<Cow<'_, Summary>> {
        match self {
            Self::Folded(summary) => Ok(Cow::Borrowed(summary)),
            Self::Whole(block) => {
                let mut summary = Summary::new();
                summary.add(block.rows()?)?;
                Ok(Cow::Owned(summary))
            }
        }
    }
}

pub(super) struct Gatherer {
    width: usize,
    waiting: Option<Block>,
    summary: Option<Summary>,
}

impl Gatherer {
    pub(super) fn new(width: usize) -> Self {
        Self { width, waiting: None, summary: None }
    }

    pub(super) fn add(&mut self, block: Block) -> Result<()> {
        let waiting = match &mut self.waiting {
            Some(waiting) => {
                waiting.append(&block);
                waiting
            }
            None => self.waiting.insert(block),
        };
        if matches!(waiting.features, Features::Sparse(_)) {
            return Ok(());
        }
        let bytes = waiting.features.dense_bytes();
        let what = format_args!("a table of {} columns and this many rows", self.width);
        check_memory(what, 2 * bytes as u128).map_err(Failure::input)?;
        let rows = waiting.features.rows();
        // The summary would only copy a smaller block, to keep its rows.
        if rows >= ROWS_PER_COLUMN * self.width && rows * self.width > Summary::KEPT_ENTRIES {
            self.summary.get_or_insert_default().add(waiting.rows()?)?;
            waiting.clear();
        }
        Ok(())
    }

    /// `None` if there was no block.
    pub(super) fn finish(self) -> Result<Option<Gathered>> {
        let Some(mut summary) = self.summary else {
            return Ok(self.waiting.map(Box::new).map(Gathered::Whole));
        };
        if let Some(rest) = self.waiting.filter(|block| block.features.rows() > 0) {
            summary.add(rest.rows()?)?;
        }
        Ok(Some(Gathered::Folded(Box::new(summary))))
    }
}
