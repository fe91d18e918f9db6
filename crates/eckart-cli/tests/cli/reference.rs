//! Public files with known answers, found through `ECKART_REFERENCE_DATA`.

use serde_json::json;

use super::*;

/// A folder with copies of these reference files, or `None` after reporting the skip.
fn with_files(names: &[&str]) -> Option<Scratch> {
    let Some(folder) = std::env::var_os("ECKART_REFERENCE_DATA") else {
        // Written past the test harness, which hides what passing tests print.
        let report = format!("skipped {names:?}: ECKART_REFERENCE_DATA is not set\n");
        std::io::stderr().write_all(report.as_bytes()).unwrap();
        return None;
    };
    Some(names.iter().fold(Scratch::new(), |scratch, name| {
        let content = std::fs::read(Path::new(&folder).join(name)).unwrap();
        scratch.with(name.rsplit('/').next().unwrap(), content)
    }))
}

#[test]
fn nist_regressions_have_their_certified_digits() {
    for (name, options, digits) in [
        ("Norris", "", 13),
        ("Pontius", "--degree 2", 13),
        ("NoInt1", "--no-intercept", 13),
        ("NoInt2", "--no-intercept", 13),
        ("Filip", "--degree 10", 7),
        ("Longley", "", 13),
        ("Wampler1", "--degree 5", 13),
        ("Wampler2", "--degree 5", 13),
        ("Wampler3", "--degree 5", 13),
        ("Wampler4", "--degree 5", 13),
        ("Wampler5", "--degree 5", 13),
    ] {
        let Some(scratch) = with_files(&[&format!("nist/{name}.dat")]) else {
            return;
        };
        let text = scratch.text(&format!("{name}.dat"));
        let parameter = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [name, estimate, _] if name.starts_with('B') => estimate.parse::<f64>().ok(),
            _ => None,
        };
        let certified: Vec<f64> = text.lines().filter_map(parameter).collect();
        for input in [format!("{name}.dat"), "-".to_owned()] {
            let fit =
                scratch.pipe(text.as_bytes(), &format!("fit {input} -t y {options} --json")).json();
            let mut found = numbers(&fit["coefficients"]);
            if options != "--no-intercept" {
                found.insert(0, fit["intercept"].as_f64().unwrap());
            }
            assert_eq!(found.len(), certified.len(), "{name}");
            for (found, certified) in found.iter().zip(&certified) {
                let correct = -((found - certified) / certified).abs().log10();
                assert!(correct >= f64::from(digits), "{name}: {found} for {certified}");
            }
        }
    }
}

#[test]
fn us_arrests() {
    let Some(scratch) = with_files(&["tables/USArrests.csv"]) else {
        return;
    };
    let text = scratch.run("pca USArrests.csv --scale --scores s.csv").succeeded().stdout;
    assert_mentions(&text, &["PC1 1.5748783", "PC2 0.9948694", "PC3 0.5971291", "PC4 0.4164494"]);
    assert_eq!(scratch.cells("s.csv")[1][0], "Alabama");
}

#[test]
fn real_tables_have_their_shapes() {
    for (name, rows, dropped, columns, ignored) in [
        ("penguins.csv", 342, 2, 5, json!(["species", "island", "sex"])),
        ("GLB.Ts+dSST.csv", 142, 1, 19, json!([])),
        ("NCI60_X.csv", 64, 0, 6830, json!([])),
        ("ENB2012_data.xlsx", 768, 0, 10, json!([])),
        ("peach_spectra_brix.csv", 50, 0, 601, json!([])),
    ] {
        let Some(scratch) = with_files(&[&format!("tables/{name}")]) else {
            return;
        };
        let pca = scratch.json(&format!("pca {name} -k 2"));
        let shape =
            json!([pca["rows"], pca["dropped_rows"], pca["columns"].as_array().unwrap().len()]);
        assert_eq!(
            (shape, &pca["ignored_columns"]),
            (json!([rows, dropped, columns]), &ignored),
            "{name}"
        );
    }
}

#[test]
fn decimal_commas_change_nothing() {
    let names = ["tables/winequality-red.csv", "tables/winequality-red-decimal-comma.csv"];
    let Some(scratch) = with_files(&names) else {
        return;
    };
    let points = scratch.json("fit winequality-red.csv -t quality");
    assert_eq!(points["rows"], 1599);
    assert_eq!(points, scratch.json("fit winequality-red-decimal-comma.csv -t quality"));
}

/// The values are NumPy's, for the matrices that SciPy's `mmread` gives.
#[test]
fn matrix_market_files_have_scipys_singular_values() {
    for (name, values) in [
        ("494_bus.mtx", [30005.1417641, 20111.6163966, 20063.5254796]),
        ("Ragusa16.mtx", [10.7195143542, 8.10801470416, 4.63443681691]),
        ("ash219.mtx", [3.48457174034, 3.40108093818, 3.33953420719]),
        ("bcspwr03.mtx", [5.10530314629, 4.95884410986, 4.650873886]),
        ("full_symmetric.mtx", [71.0970055388, 19.6139397112, 14.8035529217]),
        ("illc1033.mtx.gz", [2.14435451128, 2.10423016577, 2.08849554671]),
        ("plsk1919.mtx", [1.70927976354, 1.70927976354, 1.60514596598]),
        ("well1850.mtx.gz", [1.79432799036, 1.73883716454, 1.71891746913]),
        ("10x_v2/matrix.mtx", [604.640545603, 263.154770003, 192.007834288]),
        ("10x_v3/matrix.mtx.gz", [70086.3984226, 4001.51220458, 1199.58544105]),
    ] {
        let Some(scratch) = with_files(&[&format!("mtx/{name}")]) else {
            return;
        };
        let svd = scratch.json(&format!("svd {} -k 3", name.rsplit('/').next().unwrap()));
        assert_close(&numbers(&svd["singular_values"]), &values, 1e-9);
    }
}
