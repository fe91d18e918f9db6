//! A safetensors file of doubles, marked as ours and versioned.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::{Error, Result, check_memory};

/// The newest version of the model format, which is the one written.
const FORMAT_VERSION: u32 = 1;

const FORMAT: &str = "eckart";
/// The safetensors format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;
const FOREIGN: &str = "the file is not an Eckart model";
const CUT_SHORT: &str = "the model is cut short";

#[derive(Debug)]
pub(super) struct Tensor {
    pub(super) shape: Vec<usize>,
    /// In row order.
    pub(super) values: Vec<f64>,
}

#[derive(Debug, Default)]
pub(super) struct Container {
    pub(super) metadata: HashMap<String, String>,
    pub(super) tensors: BTreeMap<String, Tensor>,
}

impl Container {
    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, String> {
        let mut metadata = self.metadata.clone();
        metadata.insert("format".to_owned(), FORMAT.to_owned());
        metadata.insert("version".to_owned(), FORMAT_VERSION.to_string());
        let to_bytes =
            |tensor: &Tensor| tensor.values.iter().flat_map(|x| x.to_le_bytes()).collect();
        let data: Vec<Vec<u8>> = self.tensors.values().map(to_bytes).collect();
        let views = self.tensors.iter().zip(&data).map(|((name, tensor), bytes)| {
            Ok((name, TensorView::new(Dtype::F64, tensor.shape.clone(), bytes)?))
        });
        (views.collect::<Result<Vec<_>, _>>())
            .and_then(|views| safetensors::serialize(views, Some(metadata)))
            .map(with_sorted_header)
            .map_err(|error| error.to_string())
    }

    /// Looks at the header first, so that a large foreign file is not read.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let invalid = |message: &str| Error::invalid(path, message);
        let mut file = File::open(path).map_err(|error| Error::io(path, error))?;
        let mut read = |bytes: &mut Vec<u8>, count: u64| {
            let outcome = (&mut file).take(count).read_to_end(bytes);
            outcome.map_err(|error| Error::io(path, error))
        };
        let mut bytes = Vec::new();
        read(&mut bytes, 9)?;
        let length = match bytes.split_first_chunk() {
            Some((length, b"{")) => u64::from_le_bytes(*length),
            Some((_, b"")) | None => return Err(invalid("the file is too short to be a model")),
            Some(_) => return Err(invalid(FOREIGN)),
        };
        if !(2..=MAX_HEADER_BYTES).contains(&length) {
            return Err(invalid(FOREIGN));
        }
        if (read(&mut bytes, length - 1)? as u64) < length - 1 {
            return Err(invalid(CUT_SHORT));
        }
        let (metadata, data_bytes) = check_header(&bytes[8..]).map_err(|e| invalid(&e))?;
        if (read(&mut bytes, data_bytes + 1)? as u64) < data_bytes {
            return Err(invalid(CUT_SHORT));
        }
        let tensors =
            tensors(&bytes).map_err(|e| invalid(&format!("the model is damaged: {e}")))?;
        Ok(Self { metadata, tensors })
    }
}

/// The library writes the metadata in a hash map's order; sorted, equal models are equal files.
fn with_sorted_header(mut bytes: Vec<u8>) -> Vec<u8> {
    let length = bytes.first_chunk().map_or(0, |length| u64::from_le_bytes(*length));
    let header = &mut bytes[8..][..length as usize];
    if let Ok(mut value) = serde_json::from_slice::<serde_json::Value>(header) {
        value.sort_all_objects();
        let sorted = value.to_string();
        header[..sorted.len()].copy_from_slice(sorted.as_bytes());
    }
    bytes
}

/// The metadata of a file of ours that is not too new, and the length of its data.
fn check_header(header: &[u8]) -> Result<(HashMap<String, String>, u64), String> {
    let header: safetensors::tensor::Metadata =
        serde_json::from_slice(header).map_err(|_| format!("{FOREIGN}, or is damaged"))?;
    let metadata = header.metadata().clone().unwrap_or_default();
    if metadata.get("format").is_none_or(|format| format != FORMAT) {
        return Err(format!("{FOREIGN}, though it is a safetensors file"));
    }
    match metadata.get("version").map(|version| version.parse::<u32>()) {
        Some(Ok(1..=FORMAT_VERSION)) => {}
        Some(Ok(version)) if version > FORMAT_VERSION => {
            return Err(format!(
                "the model is in format version {version}, newer than this Eckart reads \
                 ({FORMAT_VERSION}); upgrade Eckart"
            ));
        }
        _ => return Err("the model is damaged: it has no format version".to_owned()),
    }
    check_memory("the model", 2 * header.data_len() as u128)?;
    Ok((metadata, header.data_len() as u64))
}

fn tensors(bytes: &[u8]) -> Result<BTreeMap<String, Tensor>, String> {
    let file = SafeTensors::deserialize(bytes).map_err(|error| error.to_string())?;
    let tensor = |(name, view): (&str, TensorView<'_>)| {
        if view.dtype() != Dtype::F64 {
            return Err(format!("{name:?} is not of type F64"));
        }
        let items = view.data().as_chunks().0.iter();
        let tensor = Tensor {
            shape: view.shape().to_vec(),
            values: items.map(|&item| f64::from_le_bytes(item)).collect(),
        };
        Ok((name.to_owned(), tensor))
    };
    file.iter().map(tensor).collect()
}
