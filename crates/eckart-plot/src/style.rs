//! The look that all figures share: four colours, one font, and the frame of a chart.
//!
//! Sizes suit a figure about 1,600 pixels wide. `plotters` rounds to whole pixels, so curves are
//! smooth only when they are drawn large and shown smaller.

use plotters::chart::MeshStyle;
use plotters::coord::ranged1d::ValueFormatter;
use plotters::prelude::*;

use crate::{Area, Result};

/// The first colour: the data, or the main result.
pub const BLUE: RGBColor = RGBColor(0x1f, 0x5f, 0xa8);
/// The second colour: what the first is compared with.
pub const AMBER: RGBColor = RGBColor(0xe0, 0x8e, 0x0b);
/// The third colour.
pub const TEAL: RGBColor = RGBColor(0x12, 0x94, 0x7f);
/// The fourth colour: errors and warnings.
pub const CRIMSON: RGBColor = RGBColor(0xb8, 0x32, 0x4f);
/// The four colours in order. Everything else is a grey.
pub const PALETTE: [RGBColor; 4] = [BLUE, AMBER, TEAL, CRIMSON];

/// Text and axes.
pub const INK: RGBColor = RGBColor(0x26, 0x26, 0x26);
/// Guide lines and things in the background.
pub const GREY: RGBColor = RGBColor(0x8c, 0x8c, 0x8c);
/// Grid lines.
pub const FAINT: RGBColor = RGBColor(0xe6, 0xe6, 0xe6);

/// The built-in font, and what a browser without it should use.
pub const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// The size of a chart's title.
pub const TITLE_SIZE: u32 = 36;
/// The size of all other text.
pub const TEXT_SIZE: u32 = 30;
/// The width of a curve.
pub const LINE_WIDTH: u32 = 4;

/// A chart with the axes `X` and `Y`.
pub type Chart<'a, 'b, X, Y> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<X, Y>>;

/// Text of the given size in the shared font.
pub fn text(size: u32) -> TextStyle<'static> {
    (FONT_FAMILY, size).into_font().color(&INK)
}

/// The stroke of a curve.
pub fn line(colour: RGBColor) -> ShapeStyle {
    colour.stroke_width(LINE_WIDTH)
}

/// A titled chart with room for tick labels and axis names. Go on with `build_cartesian_2d`.
pub fn chart<'a, 'b>(area: &'a Area<'b>, title: &str) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.caption(title, text(TITLE_SIZE)).margin(24);
    builder.x_label_area_size(84).y_label_area_size(120);
    builder
}

/// Named axes over a faint grid. Change what you need, then call `draw`.
pub fn axes<'a, 'b, 'c, X, Y>(
    chart: &'c mut Chart<'a, 'b, X, Y>,
    x_name: &str,
    y_name: &str,
) -> MeshStyle<'a, 'c, X, Y, SVGBackend<'b>>
where
    X: Ranged + ValueFormatter<X::ValueType>,
    Y: Ranged + ValueFormatter<Y::ValueType>,
{
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x_name).y_desc(y_name).x_labels(8).y_labels(8).max_light_lines(0);
    mesh.label_style(text(TEXT_SIZE)).axis_desc_style(text(TEXT_SIZE));
    mesh.axis_style(INK.stroke_width(2)).bold_line_style(FAINT.stroke_width(2));
    mesh.light_line_style(TRANSPARENT).set_all_tick_mark_size(8);
    mesh
}

/// The stroke that stands for a curve in a legend: `series.label(..).legend(key(line(BLUE)))`.
pub fn key(stroke: ShapeStyle) -> impl Fn((i32, i32)) -> PathElement<(i32, i32)> {
    move |(x, y)| PathElement::new([(x, y), (x + 44, y)], stroke)
}

/// Draws the legend of the series that have a label.
pub fn legend<'a, 'b: 'a, X: Ranged, Y: Ranged>(
    chart: &mut Chart<'a, 'b, X, Y>,
    position: SeriesLabelPosition,
) -> Result<()> {
    let mut legend = chart.configure_series_labels();
    legend.position(position).margin(16).legend_area_size(58).label_font(text(TEXT_SIZE));
    Ok(legend.background_style(WHITE.mix(0.92)).border_style(FAINT).draw()?)
}

/// 10 to the power `exponent`, written with a raised exponent, for the ticks of a log axis.
pub fn power_of_ten(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |c: char| c.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    format!("10{}", exponent.to_string().chars().map(raise).collect::<String>())
}
