//! `fit` and `apply`, on tables whose answers are known exactly.

use serde_json::json;

use super::*;

/// y = 1 + 2x, and 10 more in the north and 20 more in the west.
const REGIONS: &str = "id,x,region,y\na,1,west,23\nb,2,east,5\nc,3,north,17\nd,4,west,29\n\
                       e,5,east,11\nf,7,north,25\ng,8,,1\n";

#[test]
fn a_line_with_its_standard_errors() {
    let scratch = Scratch::new().with("t.csv", "x,y\n0,0\n1,2\n2,1\n3,3\n");
    let fit = scratch.json("fit t.csv --target y");
    for (key, value) in [
        ("coefficients", 0.8),
        ("intercept", 0.3),
        ("standard_errors", 0.18_f64.sqrt()),
        ("residual_standard_deviation", 0.9_f64.sqrt()),
        ("r_squared", 0.64),
    ] {
        assert_close(&numbers(&fit[key]), &[value], 1e-14);
    }
    let slope =
        |options| numbers(&scratch.json(&format!("fit t.csv -t y {options}"))["coefficients"]);
    assert_close(&slope("--ridge 3"), &[0.5], 1e-14);
    assert_close(&slope("--no-intercept"), &[13.0 / 14.0], 1e-14);
    assert_mentions(&scratch.run("fit t.csv -t y").stdout, &["x 0.8000000 0.4243 1.89", "R² 0.64"]);
}

#[test]
fn a_weight_of_two_is_the_row_twice() {
    let scratch = Scratch::new()
        .with("w.csv", "x,w,y\n0,1,0\n1,2,2\n2,1,1\n9,,9\n")
        .with("t.csv", "x,y\n0,0\n1,2\n1,2\n2,1\n")
        .with("bad.csv", "x,w,y\n0,1,0\n\n1,-2,2\n");
    let (weighted, repeated) =
        (scratch.json("fit w.csv -t y --weights w"), scratch.json("fit t.csv -t y"));
    for key in ["coefficients", "intercept", "standard_errors", "residual_standard_deviation"] {
        assert_close(&numbers(&weighted[key]), &numbers(&repeated[key]), 1e-14);
    }
    scratch.run("fit bad.csv -t y --weights w").failed(1, &["line 4", "\"w\"", "negative"]);
}

#[test]
fn text_with_few_values_is_coded_against_its_first_level() {
    let scratch = Scratch::new();
    let fit = scratch.pipe(REGIONS.as_bytes(), "fit - -t y --json").json();
    assert_eq!(fit["columns"], json!(["x", "region=north", "region=west"]));
    assert_eq!((&fit["dropped_rows"], &fit["ignored_columns"]), (&json!(1), &json!(["id"])));
    assert_close(&numbers(&fit["coefficients"]), &[2.0, 10.0, 20.0], 1e-14);
    let fit = scratch.pipe(REGIONS.as_bytes(), "fit - -t y --no-intercept --json").json();
    assert_close(&numbers(&fit["coefficients"]), &[2.0, 1.0, 11.0, 21.0], 1e-14);

    let misspelt = format!("{REGIONS}h,1,West,23\ni,2,east,5\n");
    scratch
        .pipe(misspelt.as_bytes(), "fit - -t y")
        .failed(1, &["\"West\" and \"west\"", "--categories"]);
    let codes = b"code,y\n10,5\n9,1\n10.0,5\n9,1\n";
    assert_eq!(
        scratch.pipe(codes, "fit - -t y --categories code --json").json()["columns"],
        json!(["code=10"])
    );
}

#[test]
fn dependent_columns_are_named_and_share_the_fit() {
    let scratch =
        Scratch::new().with("t.csv", "a,b,c,y\n1,1,5,2\n2,2,3,4\n4,4,4,8\n7,7,1,14\n8,8,8,16\n");
    let fit = scratch.json("fit t.csv -t y");
    assert_eq!((&fit["rank"], &fit["collinear"]), (&json!(2), &json!(["a", "b"])));
    assert_close(&numbers(&fit["coefficients"]), &[1.0, 1.0, 0.0], 1e-13);
}

#[test]
fn a_saved_model_finds_its_columns_by_name() {
    let scratch = Scratch::new()
        .with("t.csv", REGIONS)
        .with("new.csv", "Region;extra;plot;X\nwest;0;p;0,5\neast;0;q;\nwest;0;r;10\n")
        .with("lacking.csv", "z,regoin\n1,west\n")
        .with("south.csv", "x,region\n1,south\n");
    scratch.run("fit t.csv -t y --degree 2 --save m").succeeded();
    scratch.run("apply m new.csv -o p.csv").succeeded();
    let cells = scratch.cells("p.csv");
    assert_eq!(
        (&cells[0], &cells[2]),
        (&vec!["plot".into(), "predicted_y".into()], &vec!["q".into(), String::new()])
    );
    assert_close(&[1, 3].map(|row| cells[row][1].parse().unwrap()), &[22.0, 41.0], 1e-12);
    scratch.run("apply m lacking.csv -o p.csv").failed(1, &["lacks", "\"x\", \"region\""]);
    scratch.run("apply m south.csv -o p.csv").failed(1, &["line 2", "\"south\" is not a level"]);
    assert_eq!(scratch.cells("p.csv"), cells);
}

#[test]
fn names_that_are_numbers_are_never_applied_as_data() {
    let scratch = Scratch::new().with("t.csv", "0.5,1.5\n1.25,2.5\n3.5,1.75\n2.25,4.5\n");
    scratch.run("pca t.csv --header --save m").succeeded();
    scratch.run("apply m t.csv -o p.csv").failed(1, &["--header or --no-header"]);
    scratch.run("apply m t.csv --header -o p.csv").succeeded();
    assert_eq!(scratch.cells("p.csv").len(), 4);
}

#[test]
fn arrays_take_their_target_by_position_or_from_a_file() {
    let scratch = Scratch::new()
        .with("all.npy", npy("|u1", 4, 3, &[3, 1, 0, 4, 0, 1, 6, 1, 1, 8, 2, 1]))
        .with("x.npy", npy("|u1", 4, 2, &[1, 0, 0, 1, 1, 1, 2, 1]))
        .with("y.txt", "3\n4\n6\n8\n")
        .with("short.txt", "3\n4\n");
    for line in ["fit all.npy -t 1 --save m", "fit x.npy --target-file y.txt --save m"] {
        assert_close(&numbers(&scratch.json(line)["coefficients"]), &[2.0, 3.0], 1e-14);
        let predictions = scratch.run("apply m x.npy").succeeded().stdout;
        let predictions: Vec<f64> =
            predictions.lines().skip(1).map(|x| x.parse().unwrap()).collect();
        assert_close(&predictions, &[3.0, 4.0, 6.0, 8.0], 1e-14);
    }
    scratch.run("fit x.npy --target-file short.txt").failed(1, &["2 targets for 4 rows"]);
}

#[test]
fn a_wrong_target_is_explained() {
    let scratch = Scratch::new().with("t.csv", sample());
    scratch.run("fit t.csv -t yeild").failed(1, &["did you mean \"yield\""]);
    scratch.run("fit t.csv -t variety").failed(1, &["\"variety\"", "text"]);
}
