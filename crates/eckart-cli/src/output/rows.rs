//! The pass that applies a model to every row, for a file of results and a report's points.

use std::io::{self, Write};
use std::path::PathBuf;

use eckart::{Matrix, Order};
use eckart_io::model::{Model, SavedModel};
use eckart_io::table::{RowFormat, TableWriter};
use eckart_plot::report::{Sampler, Shade};

use crate::Result;
use crate::failure::Failure;
use crate::input::{Annotations, Block, Colors, Dataset};

pub(super) struct RowSink<'a> {
    format: (RowFormat, bool),
    /// `None` for standard output.
    path: Option<PathBuf>,
    out: &'a mut dyn Write,
}

impl<'a> RowSink<'a> {
    pub(super) fn new(
        format: (RowFormat, bool),
        path: Option<PathBuf>,
        out: &'a mut dyn Write,
    ) -> Self {
        Self { format, path, out }
    }
}

pub(super) fn apply_to_rows(
    dataset: &mut Dataset,
    saved: &SavedModel,
    sink: Option<RowSink<'_>>,
    mut points: Option<&mut Sampler>,
    color: Option<usize>,
) -> Result<()> {
    let path = sink.as_ref().and_then(|sink| sink.path.clone());
    let failed = |error: io::Error| match &path {
        Some(path) => eckart_io::Error::io(path, error).into(),
        None => Failure::Output(error),
    };
    let format = sink.as_ref().map(|sink| sink.format.0);
    let label_name = dataset.labels.map(|column| dataset.column_name(column));
    let names = result_names(saved);
    let writer = sink.map(|sink| TableWriter::new(sink.out, sink.format, label_name, &names));
    let mut writer = writer.transpose().map_err(failed)?;

    let work = |block: &Block| {
        let results = match block.features.rows() {
            0 => Matrix::zeros(0, names.len())?,
            _ => saved.model.apply(block.features.data()?)?.to_order(Order::RowMajor),
        };
        let spell = |format: RowFormat| {
            format.rows(block.labels.as_deref(), &aligned(&results, &block.kept), names.len())
        };
        Ok((format.map(spell), results))
    };
    let mut rows_before = 0;
    let consume = |block: Block, (text, results): (Option<Vec<u8>>, Matrix)| {
        if let Some(points) = &mut points {
            sample(points, &block, &results, rows_before);
        }
        rows_before += block.kept.len();
        match writer.as_mut().zip(text) {
            Some((writer, text)) => writer.write(&text).map_err(failed),
            None => Ok(()),
        }
    };
    let labels = dataset.labels;
    dataset.for_each_block("Applying", Annotations { labels, color }, work, consume)?;
    writer.map_or(Ok(()), TableWriter::finish).map_err(failed)
}

fn result_names(saved: &SavedModel) -> Vec<String> {
    let count = saved.model.outputs();
    let numbered = |stem: &str| (1..=count).map(|index| format!("{stem}{index}")).collect();
    match (&saved.model, &saved.targets) {
        (Model::Pca(_), _) => numbered("PC"),
        (Model::TruncatedSvd(_), _) => numbered("SV"),
        (Model::Regression(_), Some(targets)) => {
            targets.iter().map(|target| format!("predicted_{target}")).collect()
        }
        (Model::Regression(_), None) if count == 1 => vec!["predicted".to_owned()],
        (Model::Regression(_), None) => numbered("predicted_"),
    }
}

/// The results with a row of NaN in the place of each row that was left out.
fn aligned(results: &Matrix, kept: &[bool]) -> Vec<f64> {
    let width = results.cols().max(1);
    let mut numbers = vec![f64::NAN; kept.len() * width];
    let places = numbers.chunks_mut(width).zip(kept).filter(|pair| *pair.1);
    for ((place, _), row) in places.zip(results.as_slice().chunks(width)) {
        place.copy_from_slice(row);
    }
    numbers
}

/// Offers each row as (fitted, actual) for a regression, or else as its first two scores.
fn sample(points: &mut Sampler, block: &Block, results: &Matrix, rows_before: usize) {
    let rows = (0..block.kept.len()).filter(|&row| block.kept[row]);
    for (index, row) in rows.enumerate() {
        let score = |k: usize| {
            if k < results.cols() { results[(index, k)] } else { 0.0 }
        };
        let at = [score(0), block.targets.as_ref().map_or_else(|| score(1), |y| y[index])];
        let shade = match &block.colors {
            Some(Colors::Numbers(all)) if !all[row].is_nan() => Shade::Number(all[row]),
            Some(Colors::Texts(all)) if !all[row].is_empty() => Shade::Text(&all[row]),
            _ => Shade::None,
        };
        match &block.labels {
            Some(labels) => points.push(at, &labels[row], shade),
            None => points.push(at, format_args!("row {}", rows_before + row + 1), shade),
        }
    }
}
