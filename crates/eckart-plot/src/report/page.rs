//! What every report shares: the document, its heading and its cards.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::text::{NAME_LENGTH, shorten};

/// The browser fetches nothing for the page, whatever it holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// A note can list thousands of columns; this much of it makes the point.
pub(super) const NOTE_LENGTH: usize = 1000;
const MAX_NOTES: usize = 40;

pub(super) fn page(
    kind: &str,
    title: &str,
    facts: &[(String, String)],
    notes: &[String],
    cards: Markup,
) -> String {
    let title = shorten(title, NAME_LENGTH);
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (kind) ": " (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    p.kind { (kind) }
                    h1 { (title) }
                    dl {
                        @for (name, value) in facts {
                            div { dt { (name) } dd { (shorten(value, NAME_LENGTH)) } }
                        }
                    }
                    @for note in notes.iter().take(MAX_NOTES) {
                        p.note { (shorten(note, NOTE_LENGTH)) }
                    }
                    (left_out(MAX_NOTES, notes.len(), "notes"))
                }
                main { (cards) }
                footer { "Made with Eckart " (env!("CARGO_PKG_VERSION")) }
                div #tip hidden {}
                script { (PreEscaped(include_str!("hover.js"))) }
            }
        }
    };
    document.into_string()
}

pub(super) fn card(heading: &str, explanation: &str, content: Markup) -> Markup {
    html! { section { h2 { (heading) } p.about { (explanation) } (content) } }
}

/// Says so when only the first `shown` of `total` items are on the page.
pub(super) fn left_out(shown: usize, total: usize, items: &str) -> Markup {
    html! { @if shown < total { p.about { "The first " (shown) " of " (total) " " (items) "." } } }
}

/// Says so when a scatter plot shows a sample of the rows.
pub(super) fn sampled(shown: usize, total: u64) -> Markup {
    html! {
        @if (shown as u64) < total {
            p.about { (shown) " of " (total) " rows: a random sample and the most extreme." }
        }
    }
}
