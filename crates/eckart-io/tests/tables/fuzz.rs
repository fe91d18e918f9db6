//! Seeded properties of the parsers. `PROPTEST_CASES` makes the runs longer.

use eckart_io::model::SavedModel;
use eckart_io::table::RowFormat;
use proptest::collection::vec;
use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;

const TOKENS: &[&str] = &[
    ",", ",", ";", "\t", " ", "\n", "\n", "\r", "\"", "1", "23", "456", ".", "-", "e", "a", "NA",
    "#", "é", "\0", "Total", "%", "(", ":",
];

fn valid_files() -> Vec<Vec<u8>> {
    let market = "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n1 1 2.5\n3 2 1\n";
    let array = "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n";
    vec![
        b"Title\n,a,b\n\"x\",1.5,NA\ny,2,3\n".to_vec(),
        gzipped(b"a;b\n1,5;2\n3;4\n"),
        arrays::npy(">i2", true, "2, 2", &[1; 8]),
        market.into(),
        array.into(),
        std::fs::read(fixture("kinds.parquet")).unwrap(),
        std::fs::read(fixture("plots.xlsx")).unwrap(),
    ]
}

fn damaged(files: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(&b"0123456789 \n,-"[..])];
    let edits = vec((any::<Index>(), byte, 0..8_u8), 1..4);
    (select(files), edits).prop_map(|(mut bytes, edits)| {
        for (at, byte, kind) in edits {
            let at = at.index(bytes.len());
            match kind {
                0 => bytes.truncate(at + 1),
                1 => bytes.insert(at, byte),
                _ => bytes[at] = byte,
            }
        }
        bytes
    })
}

fn is_finite_or_refused(bytes: &[u8]) -> bool {
    let is_finite =
        |numbers: Numbers| numbers.rows.concat().iter().flatten().all(|x| x.is_finite());
    read(bytes).map_or(true, is_finite)
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_gives_numbers_or_an_error(tokens in vec(select(TOKENS), 0..60)) {
        prop_assert!(is_finite_or_refused(tokens.concat().as_bytes()));
    }

    #[test]
    fn a_damaged_file_gives_numbers_or_an_error(bytes in damaged(valid_files())) {
        prop_assert!(is_finite_or_refused(&bytes));
    }

    #[test]
    fn a_damaged_model_is_refused_or_usable(bytes in damaged(models::fixtures())) {
        if let Ok(saved) = SavedModel::load(file(bytes).path()) {
            let row = eckart::Matrix::from_fn(1, saved.model.features(), |_, _| 1.0);
            let results = saved.model.apply(&row);
            prop_assert!(results.map_or(true, |results| results.cols() == saved.model.outputs()));
        }
    }

    #[test]
    fn written_rows_are_read_back_exactly(
        rows in vec(("[a-z][a-z,;\t\"\n 0-9é]{0,8}[a-z]", [POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO; 2]), 1..8),
        separator in select(&b",;\t"[..]),
    ) {
        let (labels, numbers): (Vec<String>, Vec<[f64; 2]>) = rows.into_iter().unzip();
        let header = [b'n', separator, b'a', separator, b'b', b'\n'];
        let body = RowFormat::Delimited(separator).rows(Some(&labels), numbers.as_flattened(), 2);
        let file = file([&header[..], &body].concat());
        let mut table = Table::open(&[file.path()], &ReadOptions::default()).unwrap();
        prop_assert_eq!(numbers_of(&mut table).unwrap(), expected(["a", "b"], &numbers));
        prop_assert_eq!(texts_of(&mut table, "n").unwrap(), labels);
    }
}
