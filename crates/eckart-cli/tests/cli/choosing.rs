//! Options that choose rows and columns, each beside the plain file that it should amount to.

use super::*;

const PLAIN: &str = "a,b\n1,5\n2,3\n4,4\n8,1\n";

#[track_caller]
fn assert_same(scratch: &Scratch, line: &str, plain: &str, key: &str) {
    assert_close(&numbers(&scratch.json(line)[key]), &numbers(&scratch.json(plain)[key]), 1e-13);
}

#[test]
fn an_index_is_no_data_when_other_labels_are_chosen() {
    let indexed = ",name,a,b\n0,p,1,5\n1,q,2,3\n2,r,4,4\n3,s,8,1\n";
    let scratch = Scratch::new().with("plain.csv", PLAIN).with("x.csv", indexed);
    assert_same(&scratch, "pca x.csv --labels name", "pca plain.csv", "singular_values");
}

#[test]
fn a_repeated_header_of_years_is_no_data() {
    let joined = "land,2019,2020\np,1,5\nq,2,3\nland,2019,2020\nr,4,4\ns,8,1\n";
    let scratch = Scratch::new().with("plain.csv", PLAIN).with("x.csv", joined);
    assert_same(&scratch, "pca x.csv", "pca plain.csv", "singular_values");
}

#[test]
fn a_column_of_rare_notes_does_not_cost_a_category() {
    let row = |i: usize| {
        let note = if i < 2 { format!("note {i}") } else { String::new() };
        format!("{},{},{note},{}\n", i % 7, ["p", "q", "r"][i % 3], i * i % 11)
    };
    let table: String = (0..30).map(row).collect();
    let scratch = Scratch::new().with("x.csv", format!("x,kind,notes,y\n{table}"));
    let plain = "fit x.csv --target y --exclude notes";
    assert_same(&scratch, "fit x.csv --target y", plain, "coefficients");
    let listed = "fit x.csv --target y --columns x --categories kind";
    assert_same(&scratch, listed, plain, "coefficients");
}

#[test]
fn a_transposed_array_heeds_its_missing_value() {
    let bytes = [1.0, 2.0, -999.0, 4.0, 8.0, 5.0, 3.0, 7.0, 4.0, 1.0].map(f64::to_le_bytes);
    let array = npy("<f8", 2, 5, bytes.as_flattened());
    let scratch = Scratch::new().with("plain.csv", PLAIN).with("x.npy", array);
    assert_same(&scratch, "pca x.npy --transpose --na=-999", "pca plain.csv", "singular_values");
}

#[test]
fn the_mean_of_a_missing_cell_counts_weights_as_rows() {
    let scratch = Scratch::new()
        .with("weighted.csv", "a,b,w\n1,5,3\n,3,1\n9,4,1\n")
        .with("repeated.csv", "a,b\n1,5\n1,5\n1,5\n,3\n9,4\n");
    let weighted = "pca weighted.csv --weights w --missing mean";
    assert_same(&scratch, weighted, "pca repeated.csv --missing mean", "singular_values");
}

#[test]
fn a_file_of_targets_is_read_in_the_same_notation() {
    let scratch = Scratch::new().with("x.csv", "x\n1\n2\n4\n").with("y.csv", "y\n1,5\n3,0\n6,0\n");
    let fit = scratch.json("fit x.csv --target-file y.csv --separator ; --decimal comma");
    assert_close(&numbers(&fit["coefficients"]), &[1.5], 1e-15);
}

#[test]
fn listed_columns_win_over_the_names_of_the_model() {
    let both = "a,b,c,d\n0,0,1,5\n0,1,2,3\n1,0,4,4\n1,1,8,1\n";
    let scratch = Scratch::new().with("plain.csv", PLAIN).with("x.csv", both);
    scratch.run("pca plain.csv --save m --scores expected.csv").succeeded();
    let applied = scratch.run("apply m x.csv --columns c,d").succeeded();
    assert_eq!(applied.stdout, scratch.text("expected.csv"));
}

#[test]
fn a_closed_pipe_leaves_the_other_files_written() {
    let rows: String = (0..50_000).map(|i| format!("{i},{}\n", i % 13)).collect();
    let scratch = Scratch::new().with("x.csv", rows);
    let mut child = scratch.command("pca x.csv --scores - --save m").spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success() && scratch.path("m").exists());
}
