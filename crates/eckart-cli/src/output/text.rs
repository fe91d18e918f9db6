//! Numbers and sentences for a person to read.

use std::io::{self, Write};

use eckart::Accuracy;
use unicode_width::UnicodeWidthStr;

/// Enough to check a result by eye; JSON has every digit.
pub(crate) const DIGITS: usize = 7;
const LINE_WIDTH: usize = 100;
/// Sizes that are written without an exponent.
const PLAIN: std::ops::Range<f64> = 1e-4..1e10;

/// A number with `digits` significant digits.
pub(crate) fn number(value: f64, digits: usize) -> String {
    // A few more digits than were asked for still read better than an exponent.
    let is_plain = |size: f64| PLAIN.contains(&size) && size.log10() < (digits + 3) as f64;
    match value.abs() {
        size if size.is_nan() => "-".to_owned(),
        0.0 => "0".to_owned(),
        f64::INFINITY => "infinite".to_owned(),
        size if is_plain(size) => format!("{value:.*}", decimals(size, digits)),
        _ => format!("{value:.*e}", digits - 1),
    }
}

fn decimals(size: f64, digits: usize) -> usize {
    (digits as f64 - 1.0 - size.log10().floor()).max(0.0) as usize
}

/// Numbers with at least `digits` significant digits, their points in line if their sizes allow.
pub(crate) fn numbers(values: &[f64], digits: usize) -> Vec<String> {
    /// Beyond this ratio, lining up would pad the largest with meaningless digits.
    const SPREAD: f64 = 1e3;
    let sizes = || values.iter().map(|x| x.abs()).filter(|&size| size > 0.0);
    let (least, most) = (sizes().fold(f64::INFINITY, f64::min), sizes().fold(0.0, f64::max));
    let lined_up = PLAIN.contains(&least) && PLAIN.contains(&most) && most <= SPREAD * least;
    let spell = |&value: &f64| match lined_up && !value.is_nan() {
        true => format!("{value:.*}", decimals(least, digits)),
        false => number(value, digits),
    };
    values.iter().map(spell).collect()
}

pub(crate) fn percent(share: f64) -> String {
    if share.is_nan() { "-".to_owned() } else { format!("{:.2}%", 100.0 * share) }
}

/// The columns "Share" and "Cumulative".
pub(crate) fn shares(shares: &[f64]) -> [(String, Vec<String>); 2] {
    let running = shares.iter().scan(0.0, |sum, share| {
        *sum += share;
        Some(percent(*sum))
    });
    [
        ("Share".to_owned(), shares.iter().copied().map(percent).collect()),
        ("Cumulative".to_owned(), running.collect()),
    ]
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn wrapped(paragraph: &str) -> String {
    let (mut text, mut used) = (String::new(), 0);
    for word in paragraph.split(' ') {
        if used > 0 {
            let fits = used + 1 + word.width() <= LINE_WIDTH;
            text.push(if fits { ' ' } else { '\n' });
            used = if fits { used + 1 } else { 0 };
        }
        text.push_str(word);
        used += word.width();
    }
    text
}

pub(crate) fn write_trust(
    out: &mut dyn Write,
    accuracy: Accuracy,
    of_what: &str,
) -> io::Result<()> {
    let (digits, method) = (accuracy.digits.floor(), accuracy.method);
    let condition = number(accuracy.condition, 3);
    writeln!(
        out,
        "\nDigits to trust: {digits} of {of_what} (condition {condition}, method {method})"
    )
}
