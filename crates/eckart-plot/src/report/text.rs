//! Numbers and names as a reader wants them.

/// Characters of a row label that a page keeps. With the sampler's limits it bounds the page.
pub(super) const LABEL_LENGTH: usize = 48;
/// Characters kept of a name in a table or a heading.
pub(super) const NAME_LENGTH: usize = 120;

/// `text` cut in the middle to at most `limit` characters, since names often differ at one end.
pub(super) fn shorten(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let tail = limit / 3;
    let start = text.chars().take(limit - tail - 1);
    start.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Five significant digits, with an exponent only for the very large and the very small.
pub(super) fn number(value: f64) -> String {
    let size = value.abs();
    if value.is_nan() {
        "–".into()
    } else if size == 0.0 {
        "0".into()
    } else if (1e-3..1e7).contains(&size) {
        let decimals = (4.0 - size.log10().floor()).max(0.0) as usize;
        format!("{value:.decimals$}")
    } else {
        format!("{value:.4e}")
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1} %", 100.0 * share)
}
