//! Results as text, JSON and files.

pub(crate) mod advice;
mod files;
mod grid;
mod progress;
mod rows;
pub(crate) mod text;

use std::io::{self, Write};

use eckart::Accuracy;
use serde::Serialize;

pub(crate) use files::{Outputs, Requests, identity};
pub(crate) use grid::{Grid, write_loadings};
pub(crate) use progress::Progress;

use crate::Result;
use crate::input::Account;

pub(crate) const WRITING: &str = "Output";

/// What a command found.
pub(crate) trait Findings: Serialize {
    /// Writes it for a person to read.
    fn write_text(&self, account: &Account, out: &mut dyn Write) -> io::Result<()>;
}

#[derive(Serialize)]
struct Json<'a, F> {
    #[serde(flatten)]
    account: &'a Account,
    #[serde(flatten)]
    findings: &'a F,
    advice: &'a [String],
}

/// Prints the notes to standard error and the rest to `out`.
pub(crate) fn print<F: Findings>(
    account: &Account,
    findings: &F,
    advice: &[String],
    json: bool,
    out: Option<&mut dyn Write>,
) -> Result<()> {
    print_notes(account);
    let Some(out) = out else { return Ok(()) };
    if json {
        return write_json(out, &Json { account, findings, advice });
    }
    findings.write_text(account, out)?;
    for sentence in advice {
        writeln!(out, "\n{}", text::wrapped(sentence))?;
    }
    Ok(())
}

pub(crate) fn write_json(out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
    serde_json::to_writer(&mut *out, value).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

pub(crate) fn print_notes(account: &Account) {
    for note in &account.notes {
        // A note that cannot be shown is no reason to withhold the result.
        let _ = writeln!(io::stderr(), "note: {note}");
    }
}

/// The facts that head a report.
pub(crate) fn facts(account: &Account, accuracy: Accuracy) -> Vec<(String, String)> {
    [
        ("Rows", account.rows.to_string()),
        ("Columns", account.columns.len().to_string()),
        ("Digits to trust", accuracy.digits.floor().to_string()),
        ("Method", accuracy.method.to_string()),
    ]
    .map(|(name, value)| (name.to_owned(), value))
    .to_vec()
}

/// The notes and the advice, as the sentences of a report.
pub(crate) fn sentences(account: &Account, advice: &[String]) -> Vec<String> {
    let sentence = |note: &String| {
        let mut letters = note.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).chain(['.']).collect()
    };
    account.notes.iter().map(sentence).chain(advice.iter().cloned()).collect()
}
