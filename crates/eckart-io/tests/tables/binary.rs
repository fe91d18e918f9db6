//! Workbooks and Parquet files, as written by `fixtures/generate.py`.

use super::*;

const NAN: f64 = f64::NAN;

#[test]
fn a_workbook_gives_its_table_of_numbers() {
    let mut table = Table::open(&[fixture("plots.xlsx")], &ReadOptions::default()).unwrap();
    let rows = [[1.5, 2.0], [2.5, NAN], [4.0, NAN], [8.0, 0.25]];
    assert_eq!(numbers_of(&mut table).unwrap(), expected(["width", "depth"], &rows));
    assert_eq!(texts_of(&mut table, "day").unwrap(), ["2026-03-01"; 4]);
    let notes = table.notes().join("\n");
    assert!(notes.contains("\"Data\"") && notes.contains("totals"), "{notes}");

    let options = ReadOptions { sheet: Some("Results".into()), ..ReadOptions::default() };
    assert_refused(Table::open(&[fixture("plots.xlsx")], &options), &["\"Notes\", \"Data\""]);
}

#[test]
fn parquet_columns_keep_their_values() {
    let mut table = Table::open(&[fixture("kinds.parquet")], &ReadOptions::default()).unwrap();
    let id = 2_f64.powi(60);
    let rows = [
        [id, 1.5, 0.5, 1.0, 4e9, -1.25],
        [id, NAN, 1.5, 2.0, 1.0, 0.1],
        [id, 0.1, NAN, -0.25, 2.0, NAN],
    ];
    let names = ["id", "double", "single", "half", "unsigned", "decimal"];
    assert_eq!(numbers_of(&mut table).unwrap(), expected(names, &rows));
    assert_eq!(texts_of(&mut table, "id").unwrap()[0], "1152921504606846977");
    assert_eq!(texts_of(&mut table, "name").unwrap(), ["#a", "", "é"]);
    assert_eq!(texts_of(&mut table, "flag").unwrap(), ["true", "false", "true"]);
    assert_eq!(texts_of(&mut table, "day").unwrap(), ["2026-03-01"; 3]);
    assert!(texts_of(&mut table, "moment").unwrap()[1].starts_with("1970-01-01 00:00:01"));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for (name, word) in [("plots.xlsx", "workbook"), ("kinds.parquet", "Parquet")] {
        let bytes = std::fs::read(fixture(name)).unwrap();
        assert_refused(read(&bytes[..bytes.len() / 2]), &[word]);
    }
}
