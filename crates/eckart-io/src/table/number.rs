//! Numbers as people write them: `1,234.5`, `1 234,5`, `(3)`, `$12`, `15%`, `1.0D+3`.

/// The mark between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
const GROUP_MARKS: [char; 8] = ['.', ',', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

impl Decimal {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    fn mark(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    /// Reads a number that has only a sign, digits, this mark and an exponent.
    pub(crate) fn parse_plain(self, text: &[u8]) -> Option<f64> {
        if self == Self::Point {
            return fast_float2::parse(text).ok();
        }
        let mut buffer = [0; 32];
        let respelled = buffer.get_mut(..text.len())?;
        for (to, &from) in respelled.iter_mut().zip(text) {
            *to = match from {
                b',' => b'.',
                b'.' => return None,
                other => other,
            };
        }
        fast_float2::parse(respelled).ok()
    }

    /// Reads a number in any of the spellings above.
    pub(crate) fn parse(self, text: &str) -> Option<f64> {
        let (text, percent) = match text.strip_suffix('%') {
            Some(text) => (text, true),
            None => (text, false),
        };
        let (text, negative) = split_sign(without_currency(text));
        let text = without_currency(text);
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse().ok()?),
            None => fortran_exponent(text).unwrap_or((text, 0)),
        };
        let (whole, fraction) = mantissa.split_once(self.mark()).unwrap_or((mantissa, ""));
        let whole = without_grouping(whole)?;
        if !all_digits(fraction) {
            return None;
        }
        // Moving the exponent rounds once, where dividing by 100 would round twice.
        let exponent = i64::from(exponent) - if percent { 2 } else { 0 };
        let size: f64 = fast_float2::parse(format!("{whole}.{fraction}e{exponent}")).ok()?;
        Some(if negative { -size } else { size })
    }
}

fn without_currency(text: &str) -> &str {
    let text = text.trim();
    let bare = text.strip_prefix(CURRENCIES);
    bare.or_else(|| text.strip_suffix(CURRENCIES)).map_or(text, str::trim)
}

/// Splits off a sign, including the brackets and trailing minus of accounts.
fn split_sign(text: &str) -> (&str, bool) {
    let negated = (text.strip_prefix(['-', '−']))
        .or_else(|| text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    match negated {
        Some(text) => (text, true),
        None => (text.strip_prefix('+').unwrap_or(text), false),
    }
}

/// The point is required so that a code such as `3D1` stays text.
fn fortran_exponent(text: &str) -> Option<(&str, i32)> {
    let (mantissa, exponent) = text.split_once(['d', 'D'])?;
    mantissa.contains('.').then_some((mantissa, exponent.parse().ok()?))
}

/// The digits of a whole number, which may be grouped in threes by one mark.
fn without_grouping(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return Some(whole.to_owned());
    };
    let mut groups = whole.split(mark);
    let first = groups.next()?;
    let regular = GROUP_MARKS.contains(&mark)
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && all_digits(group));
    regular.then(|| whole.replace(mark, ""))
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};

    #[test]
    fn spellings_give_their_value() {
        for (decimal, text, value) in [
            (Point, "1,234,567.5", 1_234_567.5),
            (Comma, "1.234.567,5", 1_234_567.5),
            (Comma, "1\u{a0}234,5 €", 1234.5),
            (Point, "1'234", 1234.0),
            (Point, "−.18", -0.18),
            (Point, "($1,200.50)", -1200.5),
            (Point, "-$3", -3.0),
            (Point, "$-3", -3.0),
            (Comma, "7,5-", -7.5),
            (Point, "0.7%", 0.007),
            (Point, "1.5D+02", 150.0),
            (Comma, "1,5E-2", 0.015),
        ] {
            assert_eq!(decimal.parse(text), Some(value), "{text}");
        }
    }

    #[test]
    fn dates_and_codes_are_not_numbers() {
        let texts = "2024-01-31 31.01.2024 1/31/2024 12:30 3D1 1,23,4 0,123.5 --1 e5 $ (-1) 1e 5+";
        for text in texts.split(' ') {
            assert_eq!((Point.parse(text), Comma.parse(text)), (None, None), "{text}");
        }
    }
}
