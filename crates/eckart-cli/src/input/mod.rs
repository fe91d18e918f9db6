//! From the files on the command line to rows for the engine.

mod account;
mod args;
mod block;
mod choose;
mod design;
mod encoder;
mod gather;
mod powers;
mod survey;

use std::path::Path;

use eckart_io::model::{Coding, Input, Model, SavedModel};
use eckart_io::table::{Batch, ReadOptions, Table, quoted};

pub(crate) use account::Account;
pub(crate) use args::{CHOOSING, ColumnArgs, InputArgs};
pub(crate) use block::{Block, Colors};
pub(crate) use choose::{Expansion, Wishes};
pub(crate) use design::Annotations;
pub(crate) use gather::Gathered;

use crate::Result;
use crate::failure::Failure;
use crate::output::Progress;
use account::Counts;
use args::{Missing, Opened};
use block::Features;
use design::Design;
use encoder::Encoder;

/// A table with the parts of its columns settled, ready for passes.
pub(crate) struct Dataset {
    pub(crate) table: Table,
    pub(crate) labels: Option<usize>,
    pub(crate) design: Design,
    /// One target for each row, when they come from a file of their own.
    outside_targets: Option<Vec<f64>>,
    /// What the last pass met.
    counts: Counts,
    notes: Vec<String>,
}

impl Dataset {
    /// Opens a table to fit a model to it.
    pub(crate) fn open(
        input: &InputArgs,
        columns: &ColumnArgs,
        wishes: &Wishes<'_>,
    ) -> Result<Self> {
        let opened = input.open()?;
        let design = choose::choose(&opened, columns, wishes)?;
        let mut dataset = Self::new(opened, design)?;
        if let Some(expansion) = wishes.regression {
            survey::find_levels(&mut dataset.table, &mut dataset.design, expansion.intercept)?;
        }
        if dataset.design.width() == 0 {
            return Err(account::no_columns(&dataset));
        }
        Ok(dataset)
    }

    /// Opens a table to apply a saved model to it.
    pub(crate) fn open_for(
        saved: &SavedModel,
        input: &InputArgs,
        columns: &ColumnArgs,
    ) -> Result<Self> {
        let opened = input.open()?;
        let named = || Some(saved.columns.as_ref()?.iter().map(Input::plain).collect());
        let inputs = saved.inputs.clone().or_else(named);
        let (mut design, note) =
            choose::match_inputs(&opened, inputs, saved.model.features(), columns)?;
        if let Model::Pca(pca) = &saved.model {
            for (feature, &centre) in design.features.iter_mut().zip(&pca.mean) {
                if let Coding::Number { mean, .. } = &mut feature.input.coding {
                    mean.get_or_insert(centre);
                }
            }
        }
        let mut dataset = Self::new(opened, design)?;
        dataset.notes.extend(note);
        Ok(dataset)
    }

    fn new(mut opened: Opened, mut design: Design) -> Result<Self> {
        if opened.missing == Missing::Mean {
            survey::find_means(&mut opened.table, &mut design)?;
        }
        Ok(Self {
            table: opened.table,
            labels: opened.labels,
            design,
            outside_targets: None,
            counts: Counts::default(),
            notes: Vec::new(),
        })
    }

    /// Takes the targets from the only numeric column of `path`, and returns its name.
    pub(crate) fn read_targets(&mut self, path: &Path) -> Result<String> {
        // What was said about the table's layout does not hold for another file.
        let notation = self.design.options.clone();
        let options = ReadOptions { header: None, skip_lines: Vec::new(), sheet: None, ..notation };
        let mut table = Table::open(&[path], &options)?;
        let columns = table.numeric_columns();
        let [column] = columns[..] else {
            let problem = format!("a target needs one column of numbers, not {}", columns.len());
            return Err(eckart_io::Error::invalid(table.path(), problem).into());
        };
        self.outside_targets = Some(table.to_matrix(&columns, usize::MAX)?.into_vec());
        let name = table.is_named().then(|| table.columns()[column].name.clone());
        Ok(name.unwrap_or_else(|| "y".to_owned()))
    }

    /// The name of the target's column, or nothing.
    pub(crate) fn target_name(&self) -> String {
        self.design.target.map_or("", |column| self.column_name(column)).to_owned()
    }

    pub(crate) fn column_name(&self, column: usize) -> &str {
        &self.table.columns()[column].name
    }

    /// `model`, with all that `apply` needs to use it on another table.
    pub(crate) fn describe(&self, model: Model, options: serde_json::Value) -> SavedModel {
        let inputs: Vec<Input> = self.design.features.iter().map(|f| f.input.clone()).collect();
        let names = || inputs.iter().flat_map(Input::feature_names).collect();
        let takes_all = inputs.len() == self.table.columns().len()
            && self.design.features.is_sorted_by_key(|feature| feature.column);
        let is_bare = inputs.iter().all(|input| *input == Input::plain(&input.column))
            && (self.table.is_named() || takes_all);
        SavedModel {
            columns: self.table.is_named().then(names),
            inputs: (!is_bare).then_some(inputs),
            options: options.as_object().cloned().unwrap_or_default(),
            ..SavedModel::new(model)
        }
    }

    /// Reads all the rows for a fit.
    pub(crate) fn gather(&mut self) -> Result<Gathered> {
        let mut gatherer = gather::Gatherer::new(self.design.width());
        let annotations = Annotations::default();
        self.for_each_block("Reading", annotations, |_| Ok(()), |block, ()| gatherer.add(block))?;
        let gathered = gatherer.finish()?.filter(|_| self.counts.used > 0);
        gathered.ok_or_else(|| account::no_rows(self))
    }

    /// Makes a pass. `work` runs on all cores; `consume` gets the blocks in order.
    pub(crate) fn for_each_block<T: Send>(
        &mut self,
        activity: &'static str,
        annotations: Annotations,
        work: impl Fn(&Block) -> Result<T> + Sync,
        mut consume: impl FnMut(Block, T) -> Result<()>,
    ) -> Result<()> {
        let sparse = self.sparse_block(annotations)?;
        let encoder = Encoder::new(&self.design, &self.table, annotations);
        let mut counts = Counts::new(&encoder.slot_names);
        let mut progress = Progress::start(activity);
        let outside = self.outside_targets.as_deref();
        let mut take = |(mut block, result): (Block, T), share| {
            if let Some(targets) = outside {
                let targets = targets.get(counts.read as usize..).unwrap_or_default();
                let kept = targets.iter().zip(&block.kept).filter(|pair| *pair.1);
                block.targets = Some(kept.map(|(target, _)| *target).collect());
            }
            counts.add(&block);
            progress.advance(block.kept.len(), share);
            // Past the end of the targets, rows are only counted, for the message below.
            let has_targets = outside.is_none_or(|all| counts.read <= all.len() as u64);
            if has_targets { consume(block, result) } else { Ok(()) }
        };
        let with_result = |block: Block| work(&block).map(|result| (block, result));
        match sparse {
            Some(block) => take(with_result(block)?, Some(1.0))?,
            None => {
                let of_batch = |batch: Batch<'_>| with_result(encoder.encode(batch)?);
                self.table.read(&encoder.selection, of_batch, take)?;
            }
        }
        if let Some(targets) = outside.map(<[f64]>::len).filter(|&n| n as u64 != counts.read) {
            let rows = counts.read;
            return Err(Failure::input(format!("there are {targets} targets for {rows} rows")));
        }
        self.counts = counts;
        Ok(())
    }

    /// The whole of a sparse table as one block, unless its features have to be computed.
    fn sparse_block(&self, annotations: Annotations) -> Result<Option<Block>> {
        if !self.table.is_sparse() || !self.design.is_plain() {
            return Ok(None);
        }
        let columns: Vec<usize> = self.design.features.iter().map(|f| f.column).collect();
        let Some(matrix) = self.table.to_sparse(&columns)? else {
            return Ok(None);
        };
        let numbers = |column: Option<usize>| -> Result<Option<Vec<f64>>> {
            let only = column.map(|column| self.table.to_sparse(&[column])).transpose()?;
            Ok(only.flatten().map(|only| {
                let sum = |row| only.row(row).fold(0.0, |sum, (_, value)| sum + value);
                (0..only.rows()).map(sum).collect()
            }))
        };
        let texts = |column| -> Result<Option<Vec<String>>> {
            Ok(numbers(column)?.map(|all| all.iter().map(f64::to_string).collect()))
        };
        let weights = numbers(self.design.weights)?;
        let negative = weights.iter().flatten().position(|&weight| weight < 0.0);
        if let Some((row, column)) = negative.zip(self.design.weights) {
            let (row, name) = (row + 1, quoted(self.column_name(column)));
            let problem = format!("row {row}, column {name}: a weight cannot be negative");
            return Err(eckart_io::Error::invalid(self.table.path(), problem).into());
        }
        Ok(Some(Block {
            kept: vec![true; matrix.rows()],
            features: Features::Sparse(matrix),
            targets: numbers(self.design.target)?,
            weights,
            labels: texts(annotations.labels)?,
            colors: numbers(annotations.color)?.map(Colors::Numbers),
            missing: Vec::new(),
        }))
    }
}
