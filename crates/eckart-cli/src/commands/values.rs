//! Parsers for the numbers that options take, and the default count of components.

use crate::input::Account;

/// Up to this many components, a full decomposition takes seconds.
const ALL_COMPONENTS: usize = 2000;
const DEFAULT_COMPONENTS: usize = 50;

pub(super) fn count(text: &str) -> Result<usize, &'static str> {
    let count = text.parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| unless_file(text, "expected a whole number from 1"))
}

pub(super) fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    let share = share.ok().filter(|&share| share > 0.0 && share <= 1.0);
    share.ok_or_else(|| unless_file(text, "expected a share above 0 and at most 1, such as 0.95"))
}

/// An option that takes several values also takes a file that is named after them.
fn unless_file(text: &str, complaint: &'static str) -> &'static str {
    let is_file = std::path::Path::new(text).is_file();
    if is_file { "that is a file; name it before this option" } else { complaint }
}

pub(super) fn penalty(text: &str) -> Result<f64, &'static str> {
    let penalty = text.parse().ok().filter(|&alpha: &f64| alpha >= 0.0 && alpha.is_finite());
    penalty.ok_or("expected a number that is not negative")
}

/// The number of components to find: the one asked for, or all of them unless that is very many.
pub(super) fn components(asked: Option<usize>, account: &mut Account) -> Result<usize, String> {
    let all = account.columns.len().min(account.rows as usize);
    match asked {
        Some(asked) if asked > all => {
            Err(format!("-k {asked} is too many: a table of {} has at most {all}", account.size()))
        }
        Some(asked) => Ok(asked),
        None if all <= ALL_COMPONENTS => Ok(all),
        None => {
            let note = format!(
                "found the first {DEFAULT_COMPONENTS} of {all} components; -k sets how many"
            );
            account.notes.push(note);
            Ok(DEFAULT_COMPONENTS)
        }
    }
}
