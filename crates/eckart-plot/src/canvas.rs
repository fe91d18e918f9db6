//! From drawing calls to SVG text and PNG bytes.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::prelude::*;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use crate::style::FONT_FAMILY;

/// A result whose error is a drawing [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// The part of a figure that is being drawn on.
pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Why a figure could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The plotting library refused a drawing call.
    #[error("cannot draw the figure: {0}")]
    Drawing(#[from] DrawingAreaErrorKind<std::io::Error>),
    /// The drawing could not be turned into pixels.
    #[error("cannot render the figure: {0}")]
    Rendering(String),
    /// No figure has this name.
    #[error("there is no figure {0:?}; the figures are {known}", known = crate::figures::names().join(", "))]
    UnknownFigure(String),
    /// A figure's file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Saving {
        /// The file.
        path: std::path::PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The numbers to be shown could not be computed.
    #[error(transparent)]
    Textbook(#[from] eckart_textbook::Error),
}

/// A finished drawing.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    svg: String,
}

impl Figure {
    /// Runs `draw` on a white area of `size` pixels, width first.
    pub fn draw(size: (u32, u32), draw: impl FnOnce(&Area) -> Result<()>) -> Result<Self> {
        register_font();
        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            area.fill(&WHITE)?;
            draw(&area)?;
            area.present()?;
        }
        Ok(Self { svg })
    }

    /// The figure as an SVG document.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// The figure as a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        self.pixels()?.encode_png().map_err(rendering)
    }

    /// The figure as pixels, at the coordinates it was drawn in.
    pub(crate) fn pixels(&self) -> Result<Pixmap> {
        let resolvers = usvg::Resolvers { font: &BuiltInFont, ..Default::default() };
        let tree = usvg::Tree::from_str(&self.svg, &usvg::Options::default(), &resolvers)
            .map_err(rendering)?;
        let size = tree.size().to_int_size();
        let mut pixels =
            Pixmap::new(size.width(), size.height()).ok_or_else(|| rendering("it is too large"))?;
        resvg::render(&tree, Transform::identity(), &mut pixels.as_mut());
        Ok(pixels)
    }
}

/// Answers every request for a font with the one that is built in.
struct BuiltInFont;

impl usvg::FontResolver for BuiltInFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(
        &self,
        _: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(dejavu::sans::regular(), 0))
    }
}

/// `plotters` measures text to lay out legends and titles, and needs the font for that.
fn register_font() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        let font = dejavu::sans::regular();
        let outcome = plotters::style::register_font(FONT_FAMILY, FontStyle::Normal, font);
        assert!(outcome.is_ok(), "the built-in font is a valid font");
    });
}

pub(crate) fn rendering(cause: impl ToString) -> Error {
    Error::Rendering(cause.to_string())
}
