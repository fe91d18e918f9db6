//! `pca`, `svd` and `inspect`, on tables whose answers are known exactly.

use serde_json::json;

use super::*;

/// About (10, 20), ±10 along (0.6, 0.8) and ±5 along (0.8, −0.6).
const CROSS: &str = "name,x,y\nA,16,28\nB,4,12\nC,14,17\nD,6,23\n";
const VARIANCES: [f64; 2] = [200.0 / 3.0, 50.0 / 3.0];

fn cross() -> Scratch {
    Scratch::new().with("t.csv", CROSS)
}

#[test]
fn json_has_the_components() {
    let pca = cross().json("pca t.csv");
    assert_eq!((&pca["rows"], &pca["dropped_rows"]), (&json!(4), &json!(0)));
    assert_eq!((&pca["columns"], &pca["ignored_columns"]), (&json!(["x", "y"]), &json!(["name"])));
    assert_close(&numbers(&pca["mean"]), &[10.0, 20.0], 1e-15);
    assert_close(&numbers(&pca["components"]), &[0.6, 0.8, 0.8, -0.6], 1e-14);
    assert_close(&numbers(&pca["explained_variance"]), &VARIANCES, 1e-14);
    assert_close(&numbers(&pca["explained_variance_ratio"]), &[0.8, 0.2], 1e-14);
    assert_close(&numbers(&pca["singular_values"]), &[200_f64.sqrt(), 50_f64.sqrt()], 1e-14);
    assert!(pca["accuracy"]["digits"].as_f64().unwrap() > 12.0);
}

#[test]
fn text_has_the_variances_loadings_and_digits() {
    let text = cross().run("pca t.csv").succeeded().stdout;
    let lines = ["PC1 8.164966 66.66667 80.00% 80.00%", "y 0.8000 -0.6000", "Digits to trust: 1"];
    assert_mentions(&text, &lines);
}

#[test]
fn options_choose_components_columns_and_weights() {
    let scratch =
        cross().with("w.csv", "x,y,w\n16,28,1\n4,12,1\n14,17,1\n6,23,1\n0,0,0\n10,20,2\n");
    let variances = |line| numbers(&scratch.json(line)["explained_variance"]);
    assert_close(&variances("pca t.csv -k 1"), &VARIANCES[..1], 1e-14);
    assert_close(&variances("pca t.csv --variance 0.75"), &VARIANCES[..1], 1e-14);
    assert_close(&variances("pca t.csv --variance 0.85"), &VARIANCES, 1e-14);
    assert_close(&variances("pca t.csv --columns x"), &[104.0 / 3.0], 1e-14);
    assert_close(&variances("pca t.csv --exclude 1-2"), &[146.0 / 3.0], 1e-14);
    assert_close(&variances("pca w.csv --weights w"), &[40.0, 10.0], 1e-14);
    let correlation = 72.0 / (104.0_f64 * 146.0).sqrt();
    assert_close(&variances("pca t.csv --scale"), &[1.0 + correlation, 1.0 - correlation], 1e-14);
    scratch.run("pca t.csv -k 3").failed(1, &["-k 3", "at most 2"]);
    scratch.run("pca t.csv --columns name").failed(1, &["\"name\"", "text"]);
}

#[test]
fn scores_keep_the_rows_and_their_labels() {
    let scratch = Scratch::new().with("t.csv", CROSS.replace("C,", "=E(),NA,1\nC,"));
    let outcome = scratch.run("pca t.csv -k 1 --whiten --scores s.csv").succeeded();
    assert_mentions(&outcome.stderr, &["1 of 5 rows left out", "\"x\" (1)"]);
    let cells = scratch.cells("s.csv");
    assert_eq!(
        cells.iter().map(|row| &row[0]).collect::<Vec<_>>(),
        ["name", "A", "B", "'=E()", "C", "D"]
    );
    assert_eq!((cells[0][1].as_str(), cells[3][1].as_str()), ("PC1", ""));
    let scores = [1, 2, 4, 5].map(|row| cells[row][1].parse().unwrap());
    assert_close(&scores, &[1.5_f64.sqrt(), -1.5_f64.sqrt(), 0.0, 0.0], 1e-14);

    scratch.run("pca t.csv --scores s.npy").succeeded();
    let again = scratch.json("pca s.npy");
    assert_eq!(again["dropped_rows"], 1);
    assert_close(&numbers(&again["explained_variance"]), &VARIANCES, 1e-14);
}

#[test]
fn missing_cells_can_be_filled_or_refused() {
    let scratch = Scratch::new().with("t.csv", "x,y\n1,0.1\n,0.1\n2,\n6,0.1\n");
    let pca = scratch.json("pca t.csv --missing mean --scale");
    assert_eq!((&pca["rows"], &pca["constant_columns"]), (&json!(4), &json!(["y"])));
    assert_close(&numbers(&pca["mean"]), &[3.0, 0.1], 1e-15);
    scratch.run("pca t.csv --missing error").failed(1, &["line 3", "column \"x\""]);
}

#[test]
fn every_format_and_orientation_gives_the_same_answer() {
    let values = [16_f32, 28.0, 4.0, 12.0, 14.0, 17.0, 6.0, 23.0];
    let entries: String =
        (0..8).map(|i| format!("{} {} {}\n", i % 2 + 1, i / 2 + 1, values[i])).collect();
    let scratch = Scratch::new()
        .with("t.npy", npy("<f4", 4, 2, &values.map(f32::to_le_bytes).concat()))
        .with("t.mtx", format!("%%MatrixMarket matrix coordinate real general\n2 4 8\n{entries}"))
        .with("t.csv", ",A,B,C,D\nx,16,4,14,6\ny,28,12,17,23\n");
    for (line, tolerance) in
        [("t.npy", 1e-6), ("t.mtx --transpose", 1e-13), ("t.csv --transpose", 1e-13)]
    {
        let pca = scratch.json(&format!("pca {line}"));
        assert_close(&numbers(&pca["explained_variance"]), &VARIANCES, tolerance);
    }
    let digits = scratch.json("pca t.npy")["accuracy"]["digits"].as_f64().unwrap();
    assert!(digits < 8.0, "single precision has no {digits} digits");
}

#[test]
fn svd_does_not_centre_and_its_model_applies() {
    let scratch = Scratch::new().with("t.txt", "3 4\n-1.6 1.2\n0 0\n");
    let svd = scratch.json("svd t.txt -k 1 --save m");
    assert_close(&numbers(&svd["singular_values"]), &[5.0], 1e-14);
    assert_close(&numbers(&svd["relative_error"]), &[2.0 / 29_f64.sqrt()], 1e-13);
    let scores = scratch.pipe(b"6 8\n", "apply m -").succeeded().stdout;
    assert_close(&[scores.strip_prefix("SV1\n").unwrap().trim().parse().unwrap()], &[10.0], 1e-14);
}

#[test]
fn a_sparse_matrix_too_large_to_be_dense_is_decomposed() {
    let diagonal: String = (1..=9).map(|i| format!("{i}0000 {i}0000 {i}\n")).collect();
    let header = "%%MatrixMarket matrix coordinate integer general\n200000 100000 9\n";
    let scratch = Scratch::new().with("t.mtx", format!("{header}{diagonal}"));
    assert_close(&numbers(&scratch.json("svd t.mtx -k 2")["singular_values"]), &[9.0, 8.0], 1e-8);
}

#[test]
fn advice_names_the_columns() {
    let scratch = Scratch::new()
        .with("sum.csv", "a,b,c,d\n1,2,3,1\n4,1,5,7\n2,2,4,1\n7,3,10,2\n5,9,14,3\n0,1,1,8\n")
        .with("unit.csv", "grams,metres\n1000,1\n3000,2\n2500,4\n");
    let diagnosis = scratch.json("inspect sum.csv");
    assert_eq!((&diagnosis["rank"], &diagnosis["collinear"]), (&json!(3), &json!(["a", "b", "c"])));
    assert!(diagnosis["digits_at_risk"].as_f64().unwrap() > 15.0);
    for command in ["inspect", "pca"] {
        let text = |file| scratch.run(&format!("{command} {file}")).succeeded().stdout;
        assert_mentions(&text("sum.csv"), &["dependent", "\"a\", \"b\", \"c\"."]);
        assert_mentions(&text("unit.csv"), &["\"grams\" dominates", "--scale"]);
    }
    assert_eq!(scratch.json("pca unit.csv --scale")["advice"], json!([]));
    assert_close(&numbers(&cross().json("inspect t.csv --center")["condition"]), &[2.0], 1e-13);
}

#[test]
fn reports_show_the_rows() {
    let scratch = Scratch::new().with("t.csv", sample());
    scratch.run("pca t.csv --scale --report p.html --color variety").succeeded();
    assert_mentions(&scratch.text("p.html"), &["T120", "russet", "fruit_mass"]);
    scratch.run("fit t.csv --target yield --report f.html --color age").succeeded();
    assert_mentions(&scratch.text("f.html"), &["T120", "variety=russet"]);
}
