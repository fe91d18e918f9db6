//! Saved models: one safetensors file, read alike by Rust, Python and the command line.
//!
//! ```
//! use eckart::{Matrix, PcaOptions};
//! use eckart_io::model::{Model, SavedModel};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("sizes.safetensors");
//!
//! let sizes = Matrix::from_rows(&[[1.0, 2.0], [2.0, 3.0], [4.0, 9.0]]);
//! let pca = PcaOptions::default().fit(&sizes)?;
//! let scores = pca.transform::<f64>(&sizes)?;
//! SavedModel::new(Model::Pca(pca)).save(&path)?;
//! assert_eq!(SavedModel::load(&path)?.model.apply(&sizes)?, scores);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod container;
mod input;
mod layout;

use std::collections::BTreeMap;
use std::path::Path;

use eckart::{Data, LowRank, Matrix, Pca, Regression};

pub use input::{Coding, Input};

use crate::{Error, Result, write_atomically};

/// A fitted model of any kind that can be saved.
#[derive(Debug, Clone)]
pub enum Model {
    /// Principal components.
    Pca(Pca),
    /// Leading singular values and right vectors; left vectors are not saved.
    TruncatedSvd(LowRank),
    /// Least squares or ridge.
    Regression(Regression),
}

impl Model {
    /// The number of columns that the model takes.
    pub fn features(&self) -> usize {
        match self {
            Self::Pca(pca) => pca.components.cols(),
            Self::TruncatedSvd(svd) => svd.v.rows(),
            Self::Regression(regression) => regression.coefficients.cols(),
        }
    }

    /// The number of columns that it gives.
    pub fn outputs(&self) -> usize {
        match self {
            Self::Pca(pca) => pca.components.rows(),
            Self::TruncatedSvd(svd) => svd.v.cols(),
            Self::Regression(regression) => regression.coefficients.rows(),
        }
    }

    /// The scores or predictions of `data`, row by row.
    pub fn apply<'a>(&self, data: impl Into<Data<'a>>) -> eckart::Result<Matrix> {
        match self {
            Self::Pca(pca) => pca.transform(data),
            Self::TruncatedSvd(svd) => eckart::affine_map(data, None, svd.v.view(), None),
            Self::Regression(regression) => regression.predict(data),
        }
    }
}

/// A model, with what is needed to use it on another table.
#[derive(Debug, Clone)]
pub struct SavedModel {
    /// The numbers.
    pub model: Model,
    /// The name of each feature, if the data had names.
    pub columns: Option<Vec<String>>,
    /// The name of each target of a regression.
    pub targets: Option<Vec<String>>,
    /// How a file's columns become the features; `None` if they are `columns` as they stand.
    pub inputs: Option<Vec<Input>>,
    /// The options of the fit, which are kept and handed back untouched.
    pub options: serde_json::Map<String, serde_json::Value>,
    /// Further vectors that the writer wants back.
    pub extras: BTreeMap<String, Vec<f64>>,
}

impl SavedModel {
    /// A model without names or options.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            columns: None,
            targets: None,
            inputs: None,
            options: serde_json::Map::new(),
            extras: BTreeMap::new(),
        }
    }

    /// The content of the file; the error says which parts of the model disagree.
    pub fn to_bytes(&self) -> Result<Vec<u8>, String> {
        self.check_names()?;
        layout::write(self).to_bytes()
    }

    /// Writes the file atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes().map_err(|e| Error::invalid(&path, e))?;
        write_atomically(path, &bytes)
    }

    /// Reads a file. One that is cut short, foreign, newer or inconsistent is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let container = container::Container::read(path.as_ref())?;
        let saved = layout::read(container).and_then(|saved| saved.check_names().map(|()| saved));
        saved.map_err(|problem| Error::invalid(path, format!("the model is damaged: {problem}")))
    }

    fn check_names(&self) -> Result<(), String> {
        let (features, outputs) = (self.model.features(), self.model.outputs());
        let coded = self.inputs.as_ref();
        let coded = coded.map(|inputs| inputs.iter().map(Input::features).sum());
        for (what, found, expected) in [
            ("column names", self.columns.as_ref().map(Vec::len), features),
            ("target names", self.targets.as_ref().map(Vec::len), outputs),
            ("coded inputs", coded, features),
        ] {
            if let Some(found) = found.filter(|&found| found != expected) {
                return Err(format!("there are {found} {what} where {expected} are needed"));
            }
        }
        Ok(())
    }
}
