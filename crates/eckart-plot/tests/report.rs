//! The HTML reports stay small, and keep text as text, whatever they are given.

use eckart_plot::report::{self, PcaReport, RegressionReport, Sampler, Shade, Term};

/// Both pages for a table whose every name and label is `text`.
fn pages(text: &str, columns: usize, points: &Sampler, value: f64) -> [String; 2] {
    let names = vec![text.to_owned(); columns];
    let facts = [("Rows".to_owned(), text.to_owned())];
    let values = vec![value; columns];
    let term = Term { name: text.into(), estimate: value, standard_error: Some(value) };
    let pca = report::pca(&PcaReport {
        title: text,
        facts: &facts,
        notes: &names,
        columns: &names,
        components: &vec![values.clone(); columns.min(100)],
        explained_variance: &values,
        explained_variance_ratio: &vec![1.0 / columns as f64; columns],
        scores: points,
        color_column: Some(text),
    });
    let regression = report::regression(&RegressionReport {
        title: text,
        facts: &facts,
        notes: &names,
        target: text,
        terms: &vec![term; columns],
        singular_values: &values,
        condition: value,
        digits: value,
        collinear: &names,
        points,
        color_column: Some(text),
    });
    [pca, regression]
}

#[test]
fn a_million_rows_with_the_costliest_labels_stay_under_five_megabytes() {
    // No character takes more bytes than an escaped quotation mark.
    let text = "\"".repeat(2000);
    let groups: Vec<String> = (0..150).map(|group| format!("{group}{text}")).collect();
    let mut points = Sampler::new();
    for row in 0..1_000_000_u32 {
        let (x, y) = f64::from(row).sin_cos();
        points.push([x, y], &text, Shade::Text(&groups[row as usize / 7 % 150]));
    }
    for page in pages(&text, 5000, &points, 0.5) {
        assert!(page.len() < 5_000_000, "{} bytes", page.len());
        assert!(page.contains("of 1000000 rows"));
    }
}

#[test]
fn markup_in_any_name_is_escaped() {
    let text = "\"><em>&";
    let mut points = Sampler::new();
    points.push([1.0, 2.0], text, Shade::Text(text));
    for page in pages(text, 3, &points, 0.5) {
        assert!(!page.contains("<em>"));
        assert!(page.contains("data-tip=\"&quot;&gt;&lt;em&gt;&amp;\""));
    }
}

#[test]
fn degenerate_numbers_give_finite_coordinates() {
    for value in [0.0, 1e-300, -1e300] {
        for (rows, columns) in [(0, 0), (1, 1), (3, 2)] {
            let mut points = Sampler::new();
            (0..rows).for_each(|row| points.push([value; 2], row, Shade::Number(value)));
            for page in pages("a", columns, &points, value) {
                assert!(!page.contains("NaN") && !page.contains("inf"), "{value}, {rows} rows");
            }
        }
    }
}
