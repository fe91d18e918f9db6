//! Plain advice, given only when it applies.

use eckart_io::table::{listed, quoted};

use super::text::counted;

/// A column with more of the total variance than this decides an unscaled PCA alone.
const DOMINANT_SHARE: f64 = 0.8;
/// Below this, the digits that the text shows are not all sound.
const FEW_DIGITS: f64 = 4.0;

fn names(columns: &[String]) -> String {
    listed(columns.iter().map(String::as_str))
}

/// `shares` are each column's share of the total variance.
pub(crate) fn dominant_column(
    shares: impl Iterator<Item = f64>,
    columns: &[String],
) -> Option<String> {
    let (share, name) = shares.zip(columns).find(|&(share, _)| share > DOMINANT_SHARE)?;
    (columns.len() > 1).then(|| {
        format!(
            "Column {} dominates: it holds {:.1}% of the variance, so the first principal component \
             is little else. If that is only because of its unit, use `pca --scale`.",
            quoted(name),
            100.0 * share
        )
    })
}

pub(crate) fn constant_columns(columns: &[String]) -> Option<String> {
    (!columns.is_empty())
        .then(|| format!("These columns are constant and contribute nothing: {}.", names(columns)))
}

/// `consequence` is a sentence on what the dependence does to this result.
pub(crate) fn dependent_columns(columns: &[String], consequence: &str) -> Option<String> {
    let finding = match columns {
        [] => return None,
        [only] => format!("Column {} is constant to within rounding.", quoted(only)),
        _ => format!(
            "These columns are dependent, so one can be computed from the others: {}.",
            names(columns)
        ),
    };
    Some(format!("{finding} {consequence}"))
}

pub(crate) fn too_few_rows(rows: u64, columns: usize, consequence: &str) -> String {
    let (rows, columns) = (counted(rows, "row"), counted(columns as u64, "column"));
    format!("With {rows} for {columns}, the columns cannot be independent. {consequence}")
}

pub(crate) fn few_digits(digits: f64, remedy: &str) -> Option<String> {
    (digits < FEW_DIGITS).then(|| {
        let digits = counted(digits as u64, "digit");
        format!("Rounding in the input leaves only {digits} of this result to trust. {remedy}")
    })
}
