//! Tables for a person to read.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

/// Columns under their headings; the first is names, and the others are aligned right.
#[derive(Default)]
pub(crate) struct Grid {
    columns: Vec<Vec<String>>,
}

impl Grid {
    pub(crate) fn column(
        mut self,
        heading: impl Into<String>,
        cells: impl IntoIterator<Item = String>,
    ) -> Self {
        let on_one_line = |cell: String| cell.replace(char::is_control, " ");
        let cells = std::iter::once(heading.into()).chain(cells).map(on_one_line);
        self.columns.push(cells.collect());
        self
    }

    pub(crate) fn columns(self, columns: impl IntoIterator<Item = (String, Vec<String>)>) -> Self {
        (columns.into_iter()).fold(self, |grid, (heading, cells)| grid.column(heading, cells))
    }

    /// Writes the rows that the first column has, and says so if those are not all `total`.
    pub(crate) fn write(&self, out: &mut dyn Write, total: usize) -> io::Result<()> {
        let rows = self.columns[0].len();
        let widest = |cells: &Vec<String>| cells[..rows].iter().map(|cell| cell.width()).max();
        let widths: Vec<usize> = self.columns.iter().filter_map(widest).collect();
        writeln!(out)?;
        for row in 0..rows {
            let mut line = String::new();
            for (index, (cells, width)) in self.columns.iter().zip(&widths).enumerate() {
                let (cell, padding) = (&cells[row], " ".repeat(width - cells[row].width()));
                line += &if index == 0 {
                    format!("{cell}{padding}")
                } else {
                    format!("  {padding}{cell}")
                };
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        match total - (rows - 1) {
            0 => Ok(()),
            more => writeln!(out, "… and {more} more; --json gives all"),
        }
    }
}

/// The weight of each column in the first vectors, or for many columns only the heaviest.
pub(crate) fn write_loadings(
    out: &mut dyn Write,
    stem: &str,
    vectors: &[Vec<f64>],
    columns: &[String],
) -> io::Result<()> {
    const VECTORS: usize = 6;
    const ALL_COLUMNS: usize = 25;
    const HEAVIEST: usize = 5;
    let vectors = (1..).map(|index| format!("{stem}{index}")).zip(vectors).take(VECTORS);
    // Adding zero turns a rounded −0 into 0.
    let loading = |value: f64| format!("{:.4}", (value * 1e4).round() / 1e4 + 0.0);
    if columns.len() <= ALL_COLUMNS {
        let cells = vectors.map(|(name, v)| (name, v.iter().copied().map(loading).collect()));
        let grid = Grid::default().column("Loadings", columns.iter().cloned());
        return grid.columns(cells).write(out, columns.len());
    }
    writeln!(out, "\nLargest loadings")?;
    for (name, vector) in vectors {
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by(|&a, &b| vector[b].abs().total_cmp(&vector[a].abs()));
        let entry = |&column: &usize| format!("{} ({})", columns[column], loading(vector[column]));
        let entries: Vec<String> = order.iter().take(HEAVIEST).map(entry).collect();
        writeln!(out, "{name}  {}", entries.join(", "))?;
    }
    Ok(())
}
