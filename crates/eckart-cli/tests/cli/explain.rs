//! `eckart explain`.

use crate::{Scratch, assert_close, assert_mentions, numbers};

const MARKS: &str = "name;hours;sleep;score\nA;1;6,5;52\nB;2;8;66\nC;4;7;71\nD;5;;70\nE;6;8;88\n";

#[test]
fn the_worked_example_is_the_default() {
    let text = Scratch::new().run("explain").succeeded().stdout;
    assert_mentions(&text, &["w = (15, 13)/11", "(128841, 64420)", "11. Conditioning"]);
    assert_eq!(text.matches(" agrees").count(), 4, "{text}");

    let json = Scratch::new().json("explain");
    assert_close(&numbers(&json["spectrum"]["eigen"]["values"]), &[22.0, 2.0], 1e-14);
}

#[test]
fn a_table_gets_the_rows_and_coefficients_of_fit() {
    let scratch = Scratch::new().with("marks.csv", MARKS);
    let steps = scratch.json("explain marks.csv --target score");
    let fit = scratch.json("fit marks.csv --target score");
    assert_eq!(steps["columns"], fit["columns"]);
    assert_close(&numbers(&steps["fit"]["coefficients"]), &numbers(&fit["coefficients"]), 1e-13);

    let piped = scratch.pipe(MARKS.as_bytes(), "explain - --target score").succeeded();
    assert_mentions(&piped.stdout, &["predicted score =", "hours", "sleep"]);
    assert_mentions(&piped.stderr, &["sleep"]);
}

#[test]
fn a_route_that_fails_on_a_table_says_so() {
    let scratch = Scratch::new()
        .with("double.csv", "a,b,y\n1,2,6\n2,4,11\n4,8,21\n")
        .with("units.csv", "a,b,y\n2e12,2e-6,1\n4e12,2e-6,3\n7e12,3e-6,9\n7e12,5e-6,11\n");
    let text = scratch.run("explain double.csv -t y").succeeded().stdout;
    assert_mentions(&text, &["b adds nothing", "w = (1, 2)"]);
    let text = scratch.run("explain units.csv -t y").succeeded().stdout;
    assert_mentions(&text, &["the SVD DIFFERS", "Gram-Schmidt agrees"]);
}

#[test]
fn a_file_and_a_target_come_together() {
    let scratch = Scratch::new().with("marks.csv", MARKS);
    scratch.run("explain marks.csv").failed(2, &["--target"]);
    scratch.run("explain --target score").failed(2, &["FILE"]);
    scratch.run("explain --columns x1").failed(2, &["FILE"]);
    scratch.run("explain marks.csv --target scroe").failed(1, &["score"]);
}

#[test]
fn tables_of_the_wrong_size_are_refused() {
    let tall: String = (0..101).map(|i| format!("{i},{}\n", i * i)).collect();
    let wide = format!("{}1\n", "1,".repeat(13)).repeat(3);
    let scratch = Scratch::new().with("tall.csv", tall).with("wide.csv", wide);
    scratch.run("explain tall.csv -t x2").failed(1, &["100 rows", "eckart fit"]);
    scratch.run("explain wide.csv -t x1").failed(1, &["12 features", "--columns"]);
    scratch.pipe(b"a,y\n1,2\n", "explain - -t y").failed(1, &["two rows"]);
}
