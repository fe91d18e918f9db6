//! NumPy arrays and Matrix Market files.

use super::*;

const NAMES: [&str; 3] = ["x1", "x2", "x3"];
const ROWS: [[f64; 3]; 2] = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];

pub(crate) fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let fields = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{fields:117}\n").as_bytes(), data].concat()
}

#[test]
fn every_real_type_in_either_order_and_byte_order() {
    type Encode = fn(u8) -> Vec<u8>;
    let types: [(&str, Encode); 11] = [
        ("f8", |x| f64::from(x).to_le_bytes().to_vec()),
        ("f4", |x| f32::from(x).to_le_bytes().to_vec()),
        ("f2", |x| half::f16::from_f32(x.into()).to_le_bytes().to_vec()),
        ("i8", |x| i64::from(x).to_le_bytes().to_vec()),
        ("i4", |x| i32::from(x).to_le_bytes().to_vec()),
        ("i2", |x| i16::from(x).to_le_bytes().to_vec()),
        ("i1", |x| vec![x]),
        ("u8", |x| u64::from(x).to_le_bytes().to_vec()),
        ("u4", |x| u32::from(x).to_le_bytes().to_vec()),
        ("u2", |x| u16::from(x).to_le_bytes().to_vec()),
        ("u1", |x| vec![x]),
    ];
    for (name, encode) in types {
        for (fortran, values) in [(false, [1, 2, 3, 4, 5, 6]), (true, [1, 4, 2, 5, 3, 6])] {
            let little = values.map(encode);
            let big = little.clone().map(|item| item.into_iter().rev().collect::<Vec<_>>());
            for (mark, items) in [('<', little), ('>', big)] {
                let bytes = npy(&format!("{mark}{name}"), fortran, "2, 3", &items.concat());
                assert_eq!(read(&bytes).unwrap(), expected(NAMES, &ROWS), "{mark}{name}");
                assert_eq!(read(gzipped(&bytes)).unwrap(), expected(NAMES, &ROWS));
            }
        }
    }
    assert_eq!(read(npy("|b1", false, "2,", &[1, 0])).unwrap(), expected(["x1"], &[[1.0], [0.0]]));
    assert_eq!(read(npy("|i1", false, "1,", &[255])).unwrap(), expected(["x1"], &[[-1.0]]));
}

#[test]
fn a_tall_array_in_column_order_is_read_across_blocks() {
    let rows = 70_000_u32;
    let data: Vec<u8> = (0..2 * rows).flat_map(u32::to_le_bytes).collect();
    let wanted: Vec<_> = (0..rows).map(|row| [row, row + rows].map(f64::from)).collect();
    assert_eq!(read(npy("<u4", true, "70000, 2", &data)).unwrap(), expected(["x1", "x2"], &wanted));
}

#[test]
fn arrays_that_are_no_table_are_refused() {
    assert_refused(read(npy("<f8", false, "1000000000, 1000", &[0; 8])), &["promises"]);
    assert_refused(read(npy("<f8", false, "4294967296, 4294967296", &[])), &["promises"]);
    assert_refused(read(npy("<f8", false, "0, 1000000000", &[])), &["limit"]);
    assert_refused(read(npy("<f8", false, "1, 1, 1", &[0; 8])), &["3 dimensions"]);
    assert_refused(read(npy("<c16", false, "1,", &[0; 16])), &["not a real number"]);
    let infinite = npy("<f8", false, "1, 2", &[1.0, f64::INFINITY].map(f64::to_le_bytes).concat());
    assert_refused(read(infinite), &["row 1, column \"x2\""]);
}

fn market(kind: &str, body: &str) -> Result<Numbers> {
    read(format!("%%MatrixMarket matrix {kind}\n% a remark\n\n{}\n", body.replace(';', "\n")))
}

#[test]
fn every_real_kind_of_matrix_market_file() {
    let general = [[0.0, 1.5, 0.0], [-2.0, 0.0, 0.0], [0.0, 0.0, 3.0]];
    let symmetric = [[1.0, 2.0, 0.0], [2.0, 0.0, 3.0], [0.0, 3.0, 0.0]];
    let skew = [[0.0, -2.0, 0.0], [2.0, 0.0, -3.0], [0.0, 3.0, 0.0]];
    let pattern = [[1.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]];
    for (kind, body, rows) in [
        ("coordinate real general", "3 3 4;3 3 1;1 2 0.15D+01;2 1 -2;3 3 2", general),
        ("array real general", "3 3;0;-2;0;1.5;0;0;0;0;3", general),
        ("Coordinate Integer Symmetric", "3 3 3;1 1 1;2 1 2\r;3\t2  3", symmetric),
        ("coordinate real hermitian", "3 3 3;1 1 1;2 1 2;3 2 3", symmetric),
        ("array real symmetric", "3 3;1;2;0;0;3;0", symmetric),
        ("coordinate real skew-symmetric", "3 3 2;2 1 2;3 2 3", skew),
        ("array integer skew-symmetric", "3 3;2;0;3", skew),
        ("coordinate pattern symmetric", "3 3 2;1 1;2 1", pattern),
    ] {
        assert_eq!(market(kind, body).unwrap(), expected(NAMES, &rows), "{kind}");
    }
}

#[test]
fn a_matrix_market_file_must_keep_its_promises() {
    let real = "coordinate real general";
    assert_refused(market(real, "2 2 2;1 1 1"), &["promises 2", "holds 1"]);
    assert_refused(market(real, "2 2 1;1 1 1;2 2 1"), &["promises 1", "holds more"]);
    assert_refused(market(real, "2 2 99999999999;1 1 1"), &["promises"]);
    assert_refused(market(real, "99999999999999 2 1;1 1 1"), &["limit"]);
    assert_refused(market(real, "2 2 1;0 1 1"), &["line 5", "outside"]);
    assert_refused(market(real, "2 2 1;1 1 nan"), &["line 5", "finite"]);
    assert_refused(market("array real general", "900000 900000;1"), &["promises"]);
    assert_refused(market("coordinate real symmetric", "2 3 0"), &["cannot be symmetric"]);
    assert_refused(market("coordinate complex general", "1 1 0"), &["\"complex\""]);
}
