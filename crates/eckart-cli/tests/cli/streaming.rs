//! Tables of many blocks, from files and pipes.

use std::fmt::Write as _;
use std::io::Read;

use super::*;

const ROWS: usize = 600_000;

/// Sorted rows far from zero: t counts up from 10⁹, s alternates ±1, u is ±1 in the pattern + − − +,
/// and y = 3t + 2s + 5. Centred, u is orthogonal to both t and s.
fn table(rows: std::ops::Range<usize>) -> String {
    rows.fold("t,s,u,y\n".to_owned(), |mut text, row| {
        let (t, s, u) = (1e9 + row as f64, [1.0, -1.0][row % 2], [1, -1, -1, 1][row % 4]);
        writeln!(text, "{t},{s},{u},{}", 3.0 * t + 2.0 * s + 5.0).unwrap();
        text
    })
}

#[test]
fn files_pipes_and_thread_counts_give_the_exact_answer() {
    let whole = table(0..ROWS);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(table(7..ROWS).as_bytes()).unwrap();
    let scratch = Scratch::new()
        .with("t.csv", &whole)
        .with("a.csv", table(0..7))
        .with("b.csv.gz", gzip.finish().unwrap());
    let n = ROWS as f64;
    for input in ["t.csv", "t.csv --threads 1", "t.csv --threads 5", "a.csv b.csv.gz", "-"] {
        let run = |line: String| scratch.pipe(whole.as_bytes(), &line).json();
        let pca = run(format!("pca {input} --columns t,u --json"));
        let variances = numbers(&pca["explained_variance"]);
        assert_eq!(pca["rows"], ROWS);
        assert_close(&variances[..1], &[n * (n + 1.0) / 12.0], 1e-12);
        assert_close(&variances[1..], &[n / (n - 1.0)], 1e-9);
        let fit = run(format!("fit {input} -t y --json"));
        assert_close(&numbers(&fit["coefficients"]), &[3.0, 2.0, 0.0], 1e-9);
    }
}

#[test]
fn scores_from_a_pipe_are_those_of_the_saved_model() {
    let whole = table(0..ROWS);
    let scratch = Scratch::new().with("t.csv", &whole);
    scratch.pipe(whole.as_bytes(), "pca - -k 1 --columns t,u --scores s.csv --save m").succeeded();
    let scores = scratch.text("s.csv");
    assert!(scratch.run("apply m t.csv").succeeded().stdout == scores);
    let scores: Vec<f64> = scores.lines().skip(1).map(|x| x.parse().unwrap()).collect();
    let centred: Vec<f64> = (0..ROWS).map(|row| row as f64 - (ROWS - 1) as f64 / 2.0).collect();
    assert_close(&scores, &centred, 1e-10);
}

#[test]
fn a_bad_last_line_leaves_every_output_as_it_was() {
    let scratch = Scratch::new()
        .with("good.csv", table(0..9))
        .with("bad.csv", table(0..ROWS) + "1,oops,1,1\n")
        .with("s.csv", "old");
    scratch.run("pca good.csv --save m").succeeded();
    let model = std::fs::read(scratch.path("m")).unwrap();
    let place = [&format!("bad.csv: line {}, column \"s\"", ROWS + 2)[..]];
    scratch.run("pca good.csv bad.csv --scores s.csv --save m --report r.html").failed(1, &place);
    scratch.run("apply m bad.csv -o s.csv").failed(1, &place);
    assert_eq!(
        (scratch.text("s.csv"), std::fs::read(scratch.path("m")).unwrap()),
        ("old".into(), model)
    );
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 4);
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let scratch = Scratch::new().with("t.csv", table(0..ROWS));
    let mut child = scratch.command("pca t.csv --scores -").spawn().unwrap();
    let mut start = [0; 3];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((&start, output.status.code(), &output.stderr[..]), (b"PC1", Some(0), &b""[..]));
}
