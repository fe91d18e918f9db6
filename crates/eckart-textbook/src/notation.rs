//! Numbers, vectors and matrices as text for people: four decimals, and the exact form beside
//! them where there is a simple one.

use crate::Matrix;

/// Within this share of a whole number, a value is that number and some rounding.
const ROUNDING: f64 = 1e-10;
/// Fractions stop being simple beyond this denominator.
const MAX_DENOMINATOR: u32 = 200;
/// Beyond this numerator, [`ROUNDING`] would let chance values pass for fractions.
const MAX_NUMERATOR: f64 = 1e4;
/// The sizes at which four decimals are neither too few nor too many.
const PLAIN: std::ops::Range<f64> = 1e-3..1e9;
/// The entries of a vector that fit on a line.
const ENTRIES_A_LINE: usize = 8;

/// A whole number as it is, anything else with four decimals.
pub fn number(x: f64) -> String {
    if x == 0.0 {
        "0".into()
    } else if !PLAIN.contains(&x.abs()) {
        format!("{x:.4e}")
    } else if x.fract() == 0.0 || whole(x).is_some() {
        format!("{x:.0}")
    } else {
        format!("{x:.4}")
    }
}

/// `(1, 2.5000)`. A long vector goes on over several lines.
pub fn vector(x: &[f64]) -> String {
    let line = |part: &[f64]| part.iter().map(|&x| number(x)).collect::<Vec<_>>().join(", ");
    format!("({})", x.chunks(ENTRIES_A_LINE).map(line).collect::<Vec<_>>().join(",\n "))
}

/// One line a row, with the columns lined up.
pub fn matrix(a: &Matrix) -> String {
    let cells: Vec<Vec<String>> =
        (0..a.rows()).map(|i| a.row(i).iter().map(|&x| number(x)).collect()).collect();
    table(&cells).lines().map(|row| format!("[ {row} ]")).collect::<Vec<_>>().join("\n")
}

/// [`number`], after its fraction if it has a simple one: `15/11 = 1.3636`.
pub(crate) fn exact_number(x: f64) -> String {
    match fraction(&[x]) {
        Some((top, bottom)) => format!("{}/{bottom} = {}", top[0], number(x)),
        None => number(x),
    }
}

/// [`vector`], after its exact form if it has a simple one: `(2, 1)/√5 = (0.8944, 0.4472)`.
pub(crate) fn exact_vector(x: &[f64]) -> String {
    match fraction(x).filter(|_| x.len() <= ENTRIES_A_LINE) {
        Some((top, bottom)) => format!("{}/{bottom} = {}", vector(&top), vector(x)),
        None => vector(x),
    }
}

/// Rows of cells as lines of right-aligned columns.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |j| rows.iter().filter_map(|row| row.get(j)).map(|c: &String| width_of(c)).max();
    let pad =
        |(j, cell): (usize, &String)| " ".repeat(width(j).unwrap_or(0) - width_of(cell)) + cell;
    let line = |row: &Vec<String>| row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ");
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// `name = value`, indented, with the later lines of the value under its first.
pub fn equation(name: &str, value: &str) -> String {
    let margin = format!("\n{}", " ".repeat(width_of(name) + 5));
    format!("  {name} = {}", value.replace('\n', &margin))
}

/// The columns that `text` takes up: a combining accent, as in x̄, takes none.
fn width_of(text: &str) -> usize {
    text.chars().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).count()
}

/// Whole numerators over one denominator, unless four decimals say as much. The denominator of a
/// vector may be a root, which is what normalising whole numbers gives.
fn fraction(x: &[f64]) -> Option<(Vec<f64>, String)> {
    let over = |denominator: f64| x.iter().map(|x| whole(x * denominator)).collect::<Option<_>>();
    if let Some((top, d)) = (1..=MAX_DENOMINATOR).find_map(|d| Some((over(d.into())?, d))) {
        return (10_000 % d != 0).then(|| (top, d.to_string()));
    }
    let root = |d: u32| Some((over(f64::from(d).sqrt())?, format!("√{d}")));
    (2..=MAX_DENOMINATOR).find_map(root).filter(|_| x.len() > 1)
}

fn whole(x: f64) -> Option<f64> {
    let close = (x - x.round()).abs() <= ROUNDING * x.abs();
    (close && x.abs() <= MAX_NUMERATOR).then(|| x.round())
}
