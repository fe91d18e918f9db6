//! The guide's figures are reproducible, stay within the palette, and render without system fonts.

use eckart_plot::style::{self, PALETTE};
use eckart_plot::{Figure, figures};
use resvg::tiny_skia::Pixmap;

#[test]
fn every_figure_comes_out_the_same_twice() {
    for name in figures::names() {
        assert_eq!(figures::draw(name).unwrap(), figures::draw(name).unwrap(), "{name}");
    }
}

#[test]
fn every_colour_is_of_the_palette_or_a_grey() {
    let palette = PALETTE.map(|c| format!("{:02X}{:02X}{:02X}", c.0, c.1, c.2));
    for name in figures::names() {
        let figure = figures::draw(name).unwrap();
        let colours: Vec<&str> =
            figure.svg().split("=\"#").skip(1).map(|rest| &rest[..6]).collect();
        let (own, others): (Vec<&str>, Vec<&str>) =
            colours.iter().partition(|c| palette.iter().any(|p| p == *c));
        assert!(!own.is_empty(), "{name}");
        assert!(others.iter().all(|c| c[..2] == c[2..4] && c[..2] == c[4..]), "{name}");
    }
}

#[test]
fn the_built_in_font_draws_mathematical_text() {
    let render = |text: &str| {
        let draw =
            |area: &eckart_plot::Area| Ok(area.draw_text(text, &style::text(40), (10, 10))?);
        Pixmap::decode_png(&Figure::draw((100, 60), draw).unwrap().png().unwrap()).unwrap()
    };
    let (blank, missing_glyph) = (render(""), render("\u{4e2d}"));
    for symbol in ["σ", "₁", "ᵀ", "ᵏ", "⁻", "‖"] {
        assert!(render(symbol) != blank && render(symbol) != missing_glyph, "{symbol}");
    }
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let message = figures::draw("gird").unwrap_err().to_string();
    assert!(message.contains("gird") && message.contains("grid, letter"), "{message}");
}
