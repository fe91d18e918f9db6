//! The files that a command writes. All are opened before the work and put in place after it, so
//! that a bad path fails early and a bad line leaves every one as it was.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use eckart_io::model::SavedModel;
use eckart_io::table::RowFormat;
use eckart_io::{AtomicFile, Error};
use eckart_plot::report::Sampler;

use super::rows::{RowSink, apply_to_rows};
use crate::Result;
use crate::failure::Failure;
use crate::input::Dataset;

/// The files that the command line asks for.
#[derive(Debug, Default)]
pub(crate) struct Requests<'a> {
    /// Scores or predictions; `-` is standard output.
    pub(crate) rows: Option<&'a Path>,
    pub(crate) model: Option<&'a Path>,
    pub(crate) report: Option<&'a Path>,
    pub(crate) color: Option<&'a str>,
}

pub(crate) struct Outputs {
    row_format: Option<(RowFormat, bool)>,
    /// `None` also when the rows go to standard output.
    rows: Option<AtomicFile>,
    model: Option<AtomicFile>,
    report: Option<AtomicFile>,
    color_name: Option<String>,
    color: Option<usize>,
}

impl Outputs {
    pub(crate) fn create<'a>(
        requests: &Requests<'_>,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        json: bool,
    ) -> Result<Self> {
        if json && requests.rows == Some(Path::new("-")) {
            return Err(Failure::usage("--json and the rows cannot share standard output"));
        }
        if [requests.model, requests.report].contains(&Some(Path::new("-"))) {
            return Err(Failure::usage("a model or a report needs a file name, not `-`"));
        }
        let paths = [requests.rows.filter(|path| *path != "-"), requests.model, requests.report];
        let mut taken: Vec<PathBuf> = inputs.into_iter().filter_map(|p| identity(p)).collect();
        for path in paths.into_iter().flatten() {
            if identity(path).is_some_and(|identity| taken.contains(&identity)) {
                let message = format!("{} is also an input or another output", path.display());
                return Err(Failure::usage(message));
            }
            taken.extend(identity(path));
        }
        let row_format = requests.rows.map(RowFormat::of).transpose().map_err(Failure::usage)?;
        let [rows, model, report] = paths.map(|path| path.map(AtomicFile::create).transpose());
        Ok(Self {
            row_format,
            rows: rows?,
            model: model?,
            report: report?,
            color_name: requests.color.map(str::to_owned),
            color: None,
        })
    }

    /// Gets `dataset` ready for the pass that follows the fit, if there will be one.
    pub(crate) fn prepare(&mut self, dataset: &mut Dataset) -> Result<()> {
        self.color = self.color_name.as_deref().map(|name| dataset.table.find(name)).transpose()?;
        if self.row_format.is_some() || self.report.is_some() {
            dataset.table.keep()?;
        }
        Ok(())
    }

    /// Writes everything. `page` makes the report from a sample of the rows and the colour's name.
    ///
    /// Gives `out` back, unless the rows went there and so leave room for nothing else.
    pub(crate) fn write<'o>(
        mut self,
        dataset: &mut Dataset,
        saved: &SavedModel,
        out: &'o mut dyn Write,
        page: impl FnOnce(&Sampler, Option<&str>) -> String,
    ) -> Result<Option<&'o mut dyn Write>> {
        let is_free = self.row_format.is_none() || self.rows.is_some();
        let mut points = self.report.is_some().then(Sampler::new);
        let (files_wait, mut steadfast) =
            (self.model.is_some() || self.report.is_some(), Steadfast(out));
        let sink = self.row_format.map(|format| match &mut self.rows {
            Some(file) => RowSink::new(format, Some(file.path().to_owned()), file),
            None if files_wait => RowSink::new(format, None, &mut steadfast),
            None => RowSink::new(format, None, steadfast.0),
        });
        if sink.is_some() || points.is_some() {
            apply_to_rows(dataset, saved, sink, points.as_mut(), self.color)?;
        }
        if let Some((file, points)) = self.report.as_mut().zip(points) {
            let color = self.color.map(|column| dataset.column_name(column));
            file.fill(page(&points, color).as_bytes())?;
        }
        if let Some(file) = &mut self.model {
            let bytes = saved.to_bytes().map_err(|e| Error::invalid(file.path(), e))?;
            file.fill(&bytes)?;
        }
        let files = [self.rows, self.model, self.report];
        files.into_iter().flatten().try_for_each(AtomicFile::commit)?;
        Ok(is_free.then_some(out))
    }
}

/// Standard output while files wait to be written, which its reader must not cancel by leaving.
struct Steadfast<'a>(&'a mut dyn Write);

fn unless_closed<T>(outcome: io::Result<T>, pretence: T) -> io::Result<T> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(pretence),
        outcome => outcome,
    }
}

impl Write for Steadfast<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

/// What two spellings of one file have in common; devices have nothing to lose.
pub(crate) fn identity(path: &Path) -> Option<PathBuf> {
    match path.metadata() {
        Ok(metadata) => path.canonicalize().ok().filter(|_| metadata.is_file()),
        Err(_) => std::path::absolute(path).ok(),
    }
}
