//! Eckart's figures and reports.
//!
//! A [`Figure`] is drawn once, with `plotters`, and comes out as SVG or PNG. The font is part of
//! the program, so a PNG has the same pixels on every machine.

mod canvas;
pub mod compression;
pub mod figures;
pub mod report;
pub mod style;

pub use canvas::{Area, Error, Figure, Result};
