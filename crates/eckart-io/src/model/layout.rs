//! Which tensors and metadata hold each kind of model. `docs/model-format.md` lists them.

use eckart::{Accuracy, LowRank, Matrix, Order, Pca, Regression};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::container::{Container, Tensor};
use super::{Model, SavedModel};

type Result<T> = std::result::Result<T, String>;

const EXTRA: &str = "extra.";
/// A model cannot be applied unless these are finite; elsewhere NaN means undefined.
const FINITE: [&str; 6] =
    ["components", "mean", "scale", "explained_variance", "coefficients", "intercepts"];

pub(super) fn write(saved: &SavedModel) -> Container {
    let mut file = Container::default();
    let (kind, accuracy) = match &saved.model {
        Model::Pca(pca) => ("pca", write_pca(&mut file, pca)),
        Model::TruncatedSvd(svd) => ("truncated-svd", write_svd(&mut file, svd)),
        Model::Regression(fit) => ("regression", write_regression(&mut file, fit)),
    };
    file.metadata.insert("kind".into(), kind.into());
    file.metadata.insert("method".into(), accuracy.method.to_string());
    file.put_vector("accuracy", &[accuracy.digits, accuracy.condition]);
    file.put_json("columns", &saved.columns);
    file.put_json("targets", &saved.targets);
    file.put_json("inputs", &saved.inputs);
    file.put_json("options", &saved.options);
    for (name, values) in &saved.extras {
        file.put_vector(&format!("{EXTRA}{name}"), values);
    }
    file
}

pub(super) fn read(mut file: Container) -> Result<SavedModel> {
    for (name, tensor) in &file.tensors {
        if FINITE.contains(&name.as_str()) && !tensor.values.iter().all(|x| x.is_finite()) {
            return Err(format!("{name:?} holds a number that is not finite"));
        }
    }
    let summary = file.vector("accuracy", 2)?;
    let method = file.metadata.remove("method").unwrap_or_default();
    let accuracy = Accuracy {
        digits: summary[0],
        condition: summary[1],
        method: serde_json::from_value(method.into()).map_err(|error| error.to_string())?,
    };
    let model = match file.metadata.remove("kind").unwrap_or_default().as_str() {
        "pca" => Model::Pca(read_pca(&mut file, accuracy)?),
        "truncated-svd" => Model::TruncatedSvd(read_svd(&mut file, accuracy)?),
        "regression" => Model::Regression(read_regression(&mut file, accuracy)?),
        other => return Err(format!("{other:?} is not a kind of model")),
    };
    let extra = |(name, tensor): (String, Tensor)| {
        Some((name.strip_prefix(EXTRA)?.to_owned(), tensor.values))
    };
    Ok(SavedModel {
        model,
        columns: file.json("columns")?,
        targets: file.json("targets")?,
        inputs: file.json("inputs")?,
        options: file.json("options")?,
        extras: file.tensors.into_iter().filter_map(extra).collect(),
    })
}

fn write_pca(file: &mut Container, pca: &Pca) -> Accuracy {
    file.put_matrix("components", pca.components.clone());
    file.put_vector("mean", &pca.mean);
    file.put_optional("scale", pca.scale.as_deref());
    file.put_vector("singular_values", &pca.singular_values);
    file.put_vector("explained_variance", &pca.explained_variance);
    file.put_vector("explained_variance_ratio", &pca.explained_variance_ratio);
    file.put_vector("noise_variance", &[pca.noise_variance]);
    file.put_vector("weight", &[pca.weight]);
    file.put_json("rows", &pca.rows);
    file.put_json("rank", &pca.rank);
    file.put_json("whiten", &pca.whiten);
    file.put_json("constant_columns", &pca.constant_columns);
    pca.accuracy
}

fn read_pca(file: &mut Container, accuracy: Accuracy) -> Result<Pca> {
    let components = file.matrix("components")?;
    let (k, n) = (components.rows(), components.cols());
    let pca = Pca {
        components,
        mean: file.vector("mean", n)?,
        scale: file.optional("scale", n)?,
        singular_values: file.vector("singular_values", k)?,
        explained_variance: file.vector("explained_variance", k)?,
        explained_variance_ratio: file.vector("explained_variance_ratio", k)?,
        noise_variance: file.vector("noise_variance", 1)?[0],
        weight: file.vector("weight", 1)?[0],
        rows: file.json("rows")?,
        rank: file.json("rank")?,
        whiten: file.json("whiten")?,
        constant_columns: file.columns("constant_columns", n)?,
        accuracy,
    };
    if pca.rank > k {
        return Err("its rank exceeds its components".to_owned());
    }
    Ok(pca)
}

fn write_svd(file: &mut Container, svd: &LowRank) -> Accuracy {
    file.put_matrix("components", svd.v.clone().transposed());
    file.put_vector("singular_values", &svd.singular_values);
    file.put_vector("residuals", &svd.residuals);
    file.put_optional("norm", svd.norm.as_ref().map(std::slice::from_ref));
    file.put_optional("error", svd.error.as_ref().map(std::slice::from_ref));
    file.put_json("passes", &svd.passes);
    svd.accuracy
}

fn read_svd(file: &mut Container, accuracy: Accuracy) -> Result<LowRank> {
    let v = file.matrix("components")?.transposed();
    Ok(LowRank {
        u: None,
        singular_values: file.vector("singular_values", v.cols())?,
        residuals: file.list("residuals").unwrap_or_default(),
        norm: file.optional("norm", 1)?.map(|norm| norm[0]),
        error: file.optional("error", 1)?.map(|error| error[0]),
        passes: file.json("passes")?,
        v,
        accuracy,
    })
}

fn write_regression(file: &mut Container, fit: &Regression) -> Accuracy {
    file.put_matrix("coefficients", fit.coefficients.clone());
    file.put_vector("intercepts", &fit.intercepts);
    if let Some(errors) = &fit.standard_errors {
        file.put_matrix("standard_errors", errors.clone());
    }
    file.put_optional("intercept_standard_errors", fit.intercept_standard_errors.as_deref());
    file.put_vector("residual_norms", &fit.residual_norms);
    file.put_vector("r_squared", &fit.r_squared);
    file.put_optional("singular_values", fit.singular_values.as_deref());
    file.put_json("rows", &fit.rows);
    file.put_json("rank", &fit.rank);
    file.put_json("collinear", &fit.collinear);
    fit.accuracy
}

fn read_regression(file: &mut Container, accuracy: Accuracy) -> Result<Regression> {
    let coefficients = file.matrix("coefficients")?;
    let (t, n) = (coefficients.rows(), coefficients.cols());
    let errors = file.shaped("standard_errors", &[t, n])?;
    Ok(Regression {
        coefficients,
        intercepts: file.vector("intercepts", t)?,
        standard_errors: errors.map(|values| matrix(t, n, values)).transpose()?,
        intercept_standard_errors: file.optional("intercept_standard_errors", t)?,
        residual_norms: file.vector("residual_norms", t)?,
        r_squared: file.vector("r_squared", t)?,
        singular_values: file.list("singular_values"),
        rows: file.json("rows")?,
        rank: file.json("rank")?,
        collinear: file.columns("collinear", n)?,
        accuracy,
    })
}

fn matrix(rows: usize, cols: usize, values: Vec<f64>) -> Result<Matrix> {
    Matrix::from_vec(rows, cols, Order::RowMajor, values).map_err(|error| error.to_string())
}

impl Container {
    fn put_matrix(&mut self, name: &str, matrix: Matrix) {
        let shape = vec![matrix.rows(), matrix.cols()];
        let values = matrix.to_order(Order::RowMajor).into_vec();
        self.tensors.insert(name.into(), Tensor { shape, values });
    }

    fn put_vector(&mut self, name: &str, values: &[f64]) {
        let (shape, values) = (vec![values.len()], values.to_vec());
        self.tensors.insert(name.into(), Tensor { shape, values });
    }

    fn put_optional(&mut self, name: &str, values: Option<&[f64]>) {
        if let Some(values) = values {
            self.put_vector(name, values);
        }
    }

    fn put_json(&mut self, key: &str, value: &impl Serialize) {
        self.metadata.insert(key.into(), serde_json::json!(value).to_string());
    }

    fn matrix(&mut self, name: &str) -> Result<Matrix> {
        let Tensor { shape, values } = self.tensors.remove(name).ok_or_else(|| lacks(name))?;
        match shape[..] {
            [rows, cols] if cols > 0 => matrix(rows, cols, values),
            _ => Err(format!("{name:?} is not a matrix")),
        }
    }

    fn shaped(&mut self, name: &str, expected: &[usize]) -> Result<Option<Vec<f64>>> {
        match self.tensors.remove(name) {
            Some(Tensor { shape, .. }) if shape != expected => {
                Err(format!("{name:?} has shape {shape:?} instead of {expected:?}"))
            }
            tensor => Ok(tensor.map(|tensor| tensor.values)),
        }
    }

    fn optional(&mut self, name: &str, length: usize) -> Result<Option<Vec<f64>>> {
        self.shaped(name, &[length])
    }

    fn vector(&mut self, name: &str, length: usize) -> Result<Vec<f64>> {
        self.optional(name, length)?.ok_or_else(|| lacks(name))
    }

    /// A vector of any length.
    fn list(&mut self, name: &str) -> Option<Vec<f64>> {
        self.tensors.remove(name).map(|tensor| tensor.values)
    }

    fn json<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        let text = self.metadata.get(key).ok_or_else(|| lacks(key))?;
        serde_json::from_str(text).map_err(|error| format!("{key:?}: {error}"))
    }

    fn columns(&self, key: &str, count: usize) -> Result<Vec<usize>> {
        let columns: Vec<usize> = self.json(key)?;
        if columns.iter().any(|&column| column >= count) {
            return Err(format!("{key:?} names a column that the model does not have"));
        }
        Ok(columns)
    }
}

fn lacks(name: &str) -> String {
    format!("it lacks {name:?}")
}
