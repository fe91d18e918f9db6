//! Saved models. The fixtures are files of format version 1, and must stay readable as they are.
//!
//! They were fitted to the rows (x, y) = (1, 1), (3, 3), (5, 5), (7, 7), with the target 2x + 1.

use eckart::Matrix;
use eckart_io::model::SavedModel;

use super::*;

const FIXTURES: [&str; 3] = ["pca-v1.safetensors", "svd-v1.safetensors", "fit-v1.safetensors"];

pub(crate) fn fixtures() -> Vec<Vec<u8>> {
    FIXTURES.map(|name| std::fs::read(fixture(name)).unwrap()).to_vec()
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> NamedTempFile {
    let at = memchr::memmem::find(bytes, old.as_bytes()).unwrap();
    file([&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat())
}

#[test]
fn version_1_files_give_their_results() {
    let row = Matrix::from_rows(&[[6.0, 6.0]]);
    let root = 2_f64.sqrt();
    for (name, wanted) in FIXTURES.into_iter().zip([2.0 * root, 6.0 * root, 13.0]) {
        let saved = SavedModel::load(fixture(name)).unwrap();
        assert_eq!(saved.columns.unwrap(), ["x", "y"]);
        let result = saved.model.apply(&row).unwrap()[(0, 0)];
        assert!((result - wanted).abs() < 1e-13, "{name}: {result}");
    }
}

#[test]
fn saving_a_loaded_model_gives_the_same_file() {
    for bytes in fixtures() {
        let saved = SavedModel::load(file(&bytes).path()).unwrap();
        assert_eq!(saved.to_bytes().unwrap(), bytes);
    }
}

#[test]
fn truncated_foreign_newer_and_inconsistent_files_are_refused() {
    let bytes = &fixtures()[0];
    for length in 0..bytes.len() {
        assert_refused(SavedModel::load(file(&bytes[..length]).path()), &["short"]);
    }
    assert_refused(SavedModel::load(file("a,b\n1,2\n3,4\n").path()), &["not an Eckart model"]);
    for (old, new, words) in [
        (r#""format":"eckart""#, r#""format":"others""#, "not an Eckart model"),
        (r#""version":"1""#, r#""version":"2""#, "version 2, newer"),
        (r#""mean""#, r#""nean""#, "lacks \"mean\""),
        (r#"[\"x\",\"y\"]"#, r#"[\"xxxxxxx\"]"#, "1 column names where 2"),
    ] {
        assert_refused(SavedModel::load(replaced(bytes, old, new).path()), &[words]);
    }
}
