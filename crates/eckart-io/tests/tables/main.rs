//! Reading and writing tables and models through the crate's public interface.

mod arrays;
mod binary;
mod fuzz;
mod models;
mod text;

use std::io::Write;
use std::path::{Path, PathBuf};

use eckart_io::table::{Batch, ReadOptions, Selection, Table};
use eckart_io::{Error, Result};
use tempfile::NamedTempFile;

/// The numeric columns of a table, with `None` for a missing cell.
#[derive(Debug, PartialEq)]
struct Numbers {
    names: Vec<String>,
    rows: Vec<Vec<Option<f64>>>,
}

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn numbers_of(table: &mut Table) -> Result<Numbers> {
    let numbers = table.numeric_columns();
    let names = numbers.iter().map(|&c| table.columns()[c].name.clone()).collect();
    let width = numbers.len().max(1);
    let selection = Selection {
        watched: (0..table.columns().len())
            .filter(|&c| table.columns()[c].words.is_some())
            .collect(),
        numbers,
        ..Selection::default()
    };
    let mut rows = Vec::new();
    let unpack = |batch: Batch<'_>| Ok::<_, Error>(batch.numbers);
    table.read(&selection, unpack, |numbers, _| {
        let present = |&x: &f64| (!x.is_nan()).then_some(x);
        rows.extend(numbers.chunks(width).map(|row| row.iter().map(present).collect()));
        Ok(())
    })?;
    Ok(Numbers { names, rows })
}

fn texts_of(table: &mut Table, name: &str) -> Result<Vec<String>> {
    let selection = Selection { texts: vec![table.find(name)?], ..Selection::default() };
    let mut texts = Vec::new();
    let unpack = |batch: Batch<'_>| Ok::<_, Error>(batch.texts.concat());
    table.read(&selection, unpack, |more, _| {
        texts.extend(more);
        Ok(())
    })?;
    Ok(texts)
}

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Numbers> {
    let file = file(bytes);
    numbers_of(&mut Table::open(&[file.path()], options)?)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Numbers> {
    read_with(bytes, &ReadOptions::default())
}

fn expected<const N: usize>(names: [&str; N], rows: &[[f64; N]]) -> Numbers {
    let row = |row: &[f64; N]| row.iter().map(|&x| (!x.is_nan()).then_some(x)).collect();
    Numbers { names: names.map(str::to_owned).to_vec(), rows: rows.iter().map(row).collect() }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, parts: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
