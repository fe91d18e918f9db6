//! The figures of the guide. Each computes its numbers with `eckart-textbook`, from fixed seeds.

mod analysis;
mod maps;
mod plane;
mod spaces;

use std::path::{Path, PathBuf};

use crate::{Error, Figure, Result};

type Draw = fn() -> Result<Figure>;

const FIGURES: [(&str, Draw); 9] = [
    ("grid", maps::grid),
    ("letter", maps::letter),
    ("svd", maps::svd),
    ("projection", spaces::projection),
    ("subspaces", spaces::subspaces),
    ("principal-axes", spaces::principal_axes),
    ("convergence", analysis::convergence),
    ("stability", analysis::stability),
    ("scree", analysis::scree),
];

/// The names that [`draw`] knows.
pub fn names() -> Vec<&'static str> {
    FIGURES.map(|(name, _)| name).to_vec()
}

/// The figure of this name.
pub fn draw(name: &str) -> Result<Figure> {
    match FIGURES.iter().find(|(known, _)| *known == name) {
        Some((_, draw)) => draw(),
        None => Err(Error::UnknownFigure(name.to_owned())),
    }
}

/// Writes the figure of this name to `folder/name.png`, and returns that path.
pub fn save_png(name: &str, folder: &Path) -> Result<PathBuf> {
    write(folder, &format!("{name}.png"), &draw(name)?.png()?)
}

/// Writes the figure of this name to `folder/name.svg`, and returns that path.
pub fn save_svg(name: &str, folder: &Path) -> Result<PathBuf> {
    write(folder, &format!("{name}.svg"), draw(name)?.svg().as_bytes())
}

fn write(folder: &Path, file: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path = folder.join(file);
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, bytes));
    match written {
        Ok(()) => Ok(path),
        Err(cause) => Err(Error::Saving { path, cause }),
    }
}
