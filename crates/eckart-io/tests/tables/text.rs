//! Delimited text, as people save it.

use eckart_io::table::{Decimal, Encoding, ReadOptions, RowFormat, Table};

use super::*;

const NAN: f64 = f64::NAN;
const CLEAN: &str = "name,a,b\nx,1.5,-2\ny,3,4000.25\nz,5,6\n";
const ROWS: [[f64; 2]; 3] = [[1.5, -2.0], [3.0, 4000.25], [5.0, 6.0]];

#[test]
fn spellings_of_one_table_give_its_numbers() {
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN.to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', " \t  "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', " ").replace('.', ","),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,\n  \n"),
        CLEAN.replace("name", ""),
        CLEAN.replace("name,", ""),
        CLEAN.replace("4000.25", "\"4,000.25\"").replace("-2", "(2)"),
        CLEAN.replace("y,", "\"y,\n\"\"y\"\"\",").replace("z,", "5\" z,"),
        CLEAN.replace("y,", "# a remark\n#y,"),
        CLEAN.replace("z,", "name,a,b\nz,"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("sep=,\n{CLEAN}"),
        format!("Sizes, by plot, of 2026, final\n\n{CLEAN}"),
        format!("Sizes,,\n,,\n{CLEAN}"),
        format!("Exported:,2026-03-01\n# 3 rows\n{CLEAN}"),
        format!("{CLEAN}Total,9.5,4004.25\n,,\n"),
        format!("```csv\n{CLEAN}```\n"),
        "Plot sizes\n\na b\n1.5 -2\n3 4000.25\n5 6\n".to_owned(),
        "plot\ta\tb\nRow 101\t1.5\t-2\nRow 102\t3\t4000.25\nRow 103\t5\t6\n".to_owned(),
        "# a b\n1.5 -2\n3 4000.25\n5 6\n".to_owned(),
        ",a,b\n0,1.5,-2\n1,3,4000.25\n2,5,6\n".to_owned(),
        "\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 3 4000.25\n\"3\" 5 6\n".to_owned(),
        "a,b\n\"1,5\",-2\n3,\"4.000,25\"\n5,6\n".to_owned(),
        "road,a,b\n12345 Long Lane,1.5,-2\n54321 Mill Way,3,4000.25\n99999 Top Row,5,6\n"
            .to_owned(),
    ];
    let files = texts.into_iter().map(String::into_bytes);
    for bytes in files.chain([utf16, gzipped(CLEAN.as_bytes())]) {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let numbers = read(&bytes).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
        assert_eq!(numbers, expected(["a", "b"], &ROWS), "{shown:?}");
    }
}

#[test]
fn a_table_without_a_header_keeps_its_first_row() {
    for text in ["1,2,3\n4,5,6\n", "Title\n1 2 3\n4 5 6\n", "1,2,3,\n4,5,6,\n"] {
        let rows = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
        assert_eq!(read(text).unwrap(), expected(["x1", "x2", "x3"], &rows), "{text}");
    }
    assert_eq!(read("7\n8\n").unwrap(), expected(["x1"], &[[7.0], [8.0]]));
    let gaps = expected(["x1", "x2"], &[[NAN, NAN], [NAN, 1.0], [2.0, 3.0]]);
    assert_eq!(read("NA,NA\n,1\n2,3\n").unwrap(), gaps);
}

#[test]
fn numbers_can_be_names() {
    let body = "0.5,1.5,0.25\n".repeat(12);
    for (header, names) in [
        ("0,1,2", ["0", "1", "2"]),
        ("2019,2020,2021", ["2019", "2020", "2021"]),
        ("\"7\",\"3\",\"5\"", ["7", "3", "5"]),
    ] {
        let numbers = read(format!("{header}\n{body}")).unwrap();
        assert_eq!(numbers, expected(names, &[[0.5, 1.5, 0.25]; 12]));
    }
    assert_eq!(read(",7,3\nx,1,2\n").unwrap(), expected(["7", "3"], &[[1.0, 2.0]]));
}

#[test]
fn what_is_ambiguous_names_the_flag_that_settles_it() {
    let text = "y,1,7\n1,2,3\n4,5,6\n";
    assert_refused(read(text), &["line 1", "--header"]);
    let options = ReadOptions { header: Some(true), ..ReadOptions::default() };
    assert_eq!(read_with(text, &options).unwrap().names, ["y", "1", "7"]);

    let text = "a;b\n1;2\n1.234;5\n";
    assert_refused(read(text), &["line 3", "column \"a\"", "--decimal"]);
    for (decimal, value) in [(Decimal::Point, 1.234), (Decimal::Comma, 1234.0)] {
        let options = ReadOptions { decimal: Some(decimal), ..ReadOptions::default() };
        assert_eq!(read_with(text, &options).unwrap().rows[1][0], Some(value));
    }
    assert_refused(read("a;b\n1,5;2,5\n3,5;4.5\n"), &["line 3", "column \"b\"", "--decimal"]);
    assert_refused(read("g,g\na,b\n1,2\n"), &["line 2", "--skip-lines 1-1"]);
    assert_refused(read("a\n1,5\n2,5\n"), &["--separator"]);
}

#[test]
fn missing_cells_leave_the_column_numeric() {
    for word in ["", "NA", "n/a", "NaN", "***", "-", "?", "#DIV/0!", "None"] {
        let numbers = read(format!("a,b\n{word},1\n2,3\n")).unwrap();
        assert_eq!(numbers, expected(["a", "b"], &[[NAN, 1.0], [2.0, 3.0]]), "{word}");
    }
    let options = ReadOptions { na: vec!["-999".into(), "lost".into()], ..ReadOptions::default() };
    let numbers = read_with("a,b\n-999.0,1\n2,lost\n3,4\n", &options).unwrap();
    assert_eq!(numbers, expected(["a", "b"], &[[NAN, 1.0], [2.0, NAN], [3.0, 4.0]]));
}

#[test]
fn a_stray_word_is_an_error_wherever_it_stands() {
    let rows = |count: usize| (0..count).map(|i| format!("p{i},{i}.5\n")).collect::<String>();
    for (before, after) in [(0, 3), (1, 0), (3, 3), (0, 90_000), (90_000, 0), (60_000, 60_000)] {
        let text = format!("plot,a\n{}q,oops\n{}", rows(before), rows(after));
        let line = format!("line {},", before + 2);
        assert_refused(read(text), &[&line, "column \"a\"", "\"oops\"", "--na"]);
    }
    assert_refused(read("a,b\noops,1\noops,2\n3,4\n"), &["line 2,", "\"oops\""]);
    let late = format!("plot,a\n{}{}", "q,pending\n".repeat(5000), rows(9000));
    assert_refused(read(late), &["line 2,", "\"pending\""]);
    assert_refused(read("a,b\n1,2\ninf,3\n"), &["line 3", "column \"a\"", "infinite"]);
}

#[test]
fn a_column_that_starts_late_is_judged_by_what_comes() {
    let text = format!("a,b,c\n{}2,3,x\n", "1,,\n".repeat(5000));
    let numbers = read(text).unwrap();
    assert_eq!(numbers.names, ["a", "b"]);
    assert_eq!(numbers.rows[5000], [Some(2.0), Some(3.0)]);
}

#[test]
fn malformed_lines_are_named() {
    assert_refused(read("a,b\n1,2\n3\n5,6\n"), &["line 3", "1 of the table's 2"]);
    assert_refused(read("a,b\n1,2\n3,4,5\n"), &["line 3"]);
    assert_refused(read("1,2\n3,4,5\n6,7,8\n"), &["line 1", "line 2"]);
    assert_refused(read("a,b\n1,2,3,4\n5,6,7,8\n"), &["line 1", "line 2"]);
    assert_refused(read("n,a\n\"x,1\ny,2\n"), &["line 2", "quote"]);
    assert_refused(read("n,a\nw,0\n\"x,1\n\"y,2\nz,3\n"), &["line 3", "quote"]);
    assert_refused(read("n,a\n\"two\r\nlines\",1\r\n\r\nx,2\ry,oops\n"), &["line 6,"]);
    assert_refused(read("\n \n"), &["empty"]);
    let cut = gzipped("a,b\n1,2\n".repeat(99).as_bytes());
    assert_refused(read(&cut[..cut.len() - 12]), &["cut short"]);
}

#[test]
fn text_in_another_encoding_is_never_guessed() {
    let file = file(b"town,a\nZ\xfcrich,1\nBern,2\n");
    let mut options = ReadOptions::default();
    let mut table = Table::open(&[file.path()], &options).unwrap();
    assert_eq!(numbers_of(&mut table).unwrap(), expected(["a"], &[[1.0], [2.0]]));
    assert_refused(texts_of(&mut table, "town"), &["line 2", "--encoding"]);
    options.encoding = Encoding::for_label(b"windows-1252");
    let mut table = Table::open(&[file.path()], &options).unwrap();
    assert_eq!(texts_of(&mut table, "town").unwrap(), ["Zürich", "Bern"]);
}

#[test]
fn several_files_are_matched_by_name() {
    let files = [file("a,b\n1,2\n"), file("a,b\n"), file("B;A\n4;3,5\n"), file("5,6\n")];
    let mut table = Table::open(&files, &ReadOptions::default()).unwrap();
    let rows = [[1.0, 2.0], [3.5, 4.0], [5.0, 6.0]];
    assert_eq!(numbers_of(&mut table).unwrap(), expected(["a", "b"], &rows));
    let files = [file("a,b\n1,2\n"), file("a,c\n1,2\n")];
    assert_refused(Table::open(&files, &ReadOptions::default()), &["no column \"b\""]);
}

#[test]
fn names_are_unique_and_misspellings_get_a_suggestion() {
    let file = file("Body Mass,a,a,a_2\n1,2,3,4\n");
    let mut table = Table::open(&[file.path()], &ReadOptions::default()).unwrap();
    assert_eq!(numbers_of(&mut table).unwrap().names, ["Body Mass", "a", "a_3", "a_2"]);
    assert_eq!((table.find("body_mass").unwrap(), table.find("2").unwrap()), (0, 1));
    assert_refused(table.find("bodymas"), &["did you mean \"Body Mass\""]);
}

#[test]
fn transposing_swaps_names_and_labels() {
    let file = file(CLEAN);
    let table = Table::open(&[file.path()], &ReadOptions::default()).unwrap();
    let labels = table.labels();
    let mut table = table.transposed(labels).unwrap();
    let rows = [[1.5, 3.0, 5.0], [-2.0, 4000.25, 6.0]];
    assert_eq!(numbers_of(&mut table).unwrap(), expected(["x", "y", "z"], &rows));
    assert_eq!(texts_of(&mut table, "").unwrap(), ["a", "b"]);
}

#[test]
fn written_labels_stay_text_and_rows_stay_aligned() {
    let labels = ["=1+1", "-3", "@x", "a;=b", "say \"hi\""].map(str::to_owned);
    let text = RowFormat::Delimited(b',').rows(Some(&labels), &[0.1, 2.0, NAN, 4.0, 5.0], 1);
    let wanted = "'=1+1,0.1\n-3,2.0\n'@x,\n\"a;=b\",4.0\n\"say \"\"hi\"\"\",5.0\n";
    assert_eq!(String::from_utf8(text).unwrap(), wanted);
    assert_eq!(RowFormat::Delimited(b',').rows(None, &[NAN, 1.0], 1), b"\"\"\n1.0\n");
}
