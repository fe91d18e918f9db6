//! Help, exit statuses, and files that must not be lost.

use super::*;

#[test]
fn every_command_has_help_with_examples() {
    let scratch = Scratch::new();
    for command in ["", "pca", "fit", "svd", "inspect", "apply", "completions"] {
        let help = scratch.run(&format!("{command} --help")).succeeded().stdout;
        assert_mentions(&help, &[&format!("eckart {command}"), "Examples:"]);
    }
    assert_mentions(&scratch.run("completions bash").succeeded().stdout, &["--no-intercept"]);
}

#[test]
fn bad_usage_is_2_and_bad_input_is_1() {
    let scratch = Scratch::new()
        .with("t.csv", sample())
        .with("header.csv", "a,b\n")
        .with("words.csv", "a,b\nx,y\nz,w\n")
        .with("gaps.csv", "a,b\n1,\n,2\n");
    for options in ["-k 0", "--variance 1.5", "-k 1 --variance 0.5", "--color age", "--threads 0"] {
        scratch.run(&format!("pca t.csv {options}")).failed(2, &["error"]);
    }
    scratch.run("fit t.csv").failed(2, &["--target"]);
    scratch.run("fit t.csv -t yield --ridge -1").failed(2, &["not negative"]);
    scratch.run("pca absent.csv").failed(1, &["absent.csv"]);
    scratch.run("pca -").failed(1, &["standard input", "empty"]);
    scratch.run("pca header.csv").failed(1, &["no rows"]);
    scratch.run("pca words.csv").failed(1, &["no column of numbers"]);
    scratch.run("pca gaps.csv").failed(1, &["every row", "\"a\" (1)"]);
    scratch.run("pca t.csv --save no/such/folder").failed(1, &["no/such/folder"]);
    scratch.run("apply t.csv t.csv").failed(1, &["not an Eckart model"]);
}

#[test]
fn an_output_never_replaces_an_input() {
    let scratch = Scratch::new().with("t.csv", sample());
    scratch.run("pca t.csv --scores ./t.csv").failed(2, &["also an input"]);
    scratch.run("pca t.csv --scores out --save out").failed(2, &["another output"]);
    assert_eq!(scratch.text("t.csv").as_bytes(), sample());
}
