//! The two figures of an image compressed by the truncated SVD.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::canvas::rendering;
use crate::style::{self, AMBER, BLUE, CRIMSON, TEAL, TEXT_SIZE, TITLE_SIZE};
use crate::{Area, Figure, Result};

/// The longer side of a panel's picture.
const PANEL_SIDE: usize = 512;
const PANELS_ACROSS: usize = 3;
const GAP: usize = 20;
/// Room above a picture for its title and caption.
const HEADING: usize = 88;
/// The most ticks on an axis of ranks. That axis is of floats, since `plotters` never finishes an
/// integer axis that has no minor grid lines.
const RANK_TICKS: usize = 7;

/// One picture in the figure of [`panels`].
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    /// The first line above it.
    pub title: String,
    /// The second line.
    pub caption: String,
    /// Red, green and blue of each pixel, row after row.
    pub pixels: Vec<[u8; 3]>,
}

/// The width and height at which [`panels`] shows an image of the given width and height.
pub fn panel_size(image: [usize; 2]) -> [usize; 2] {
    let longer = image[0].max(image[1]).max(1);
    image.map(|side| (side * PANEL_SIDE / longer).max(1))
}

/// A PNG file of pictures in a grid. Each has the `size` that [`panel_size`] gave.
pub fn panels(panels: &[Panel], size: [usize; 2]) -> Result<Vec<u8>> {
    let [width, height] = size;
    let across = if panels.len() == 4 { 2 } else { panels.len().clamp(1, PANELS_ACROSS) };
    let (cell_width, cell_height) = (PANEL_SIDE + GAP, HEADING + height + GAP);
    let corner = |index| (GAP + index % across * cell_width, GAP + index / across * cell_height);
    let figure_width = GAP + across * cell_width;
    let figure_height = GAP + panels.len().div_ceil(across) * cell_height;

    let headings = Figure::draw((figure_width as u32, figure_height as u32), |area| {
        for (index, panel) in panels.iter().enumerate() {
            let (left, top) = corner(index);
            for (line, size, down) in
                [(&panel.title, TITLE_SIZE, 0), (&panel.caption, TEXT_SIZE, 46)]
            {
                let font = style::text(size).pos(Pos::new(HPos::Center, VPos::Top));
                area.draw_text(line, &font, ((left + PANEL_SIDE / 2) as i32, top as i32 + down))?;
            }
        }
        Ok(())
    })?;
    let mut canvas = headings.pixels()?;
    let opaque = canvas.data_mut().as_chunks_mut::<4>().0;
    for (index, panel) in panels.iter().enumerate() {
        if width > PANEL_SIDE || panel.pixels.len() != width * height {
            return Err(rendering("a panel has the wrong size"));
        }
        let (left, top) = corner(index);
        let start = (top + HEADING) * figure_width + left + (PANEL_SIDE - width) / 2;
        for (at, pixel) in panel.pixels.iter().enumerate() {
            opaque[start + at / width * figure_width + at % width][..3].copy_from_slice(pixel);
        }
    }
    canvas.encode_png().map_err(rendering)
}

/// What the figure of [`spectrum`] shows.
#[derive(Clone, Copy, Debug)]
pub struct Spectrum<'a> {
    /// The singular values that were computed, descending.
    pub singular_values: &'a [f64],
    /// The PSNR that Eckart-Young predicts for rank 1, 2, ….
    pub predicted_psnr: &'a [f64],
    /// The ranks that were tried, each with its measured PSNR.
    pub measured_psnr: &'a [(usize, f64)],
    /// The PSNR asked for.
    pub target_psnr: f64,
    /// The highest rank that stores fewer numbers than the image.
    pub break_even_rank: usize,
}

/// The singular values of an image, and the quality that each rank gives.
pub fn spectrum(spectrum: &Spectrum) -> Result<Figure> {
    Figure::draw((1600, 640), |area| {
        let (left, right) = area.split_horizontally(800);
        draw_values(&left, spectrum)?;
        draw_quality(&right, spectrum)
    })
}

fn draw_values(area: &Area, spectrum: &Spectrum) -> Result<()> {
    /// Values this many decades under the first are rounding, and are drawn at that floor.
    const DECADES: f64 = 6.0;
    let values = spectrum.singular_values;
    let largest = values.first().copied().filter(|&value| value > 0.0);
    let top = largest.unwrap_or(1.0).log10();
    let height = |index: usize| values[index].log10().max(top - DECADES);
    let bottom = (0..values.len()).map(height).fold(top, f64::min).floor();
    let top = top.floor() + 1.0;

    let mut chart = style::chart(area, "Singular values")
        .build_cartesian_2d(0.0..(values.len() + 1) as f64, bottom..top)?;
    style::axes(&mut chart, "index i", "σᵢ")
        .x_labels(RANK_TICKS.min(values.len() + 2))
        .x_label_formatter(&|rank| format!("{rank}"))
        .y_labels((top - bottom) as usize + 1)
        .y_label_formatter(&|exponent| style::power_of_ten(exponent.round() as i32))
        .draw()?;
    let curve = (0..values.len()).map(|index| ((index + 1) as f64, height(index)));
    chart.draw_series(LineSeries::new(curve, style::line(BLUE)))?;
    let tried = spectrum.measured_psnr.iter().map(|&(rank, _)| rank);
    let tried = tried.filter(|rank| (1..=values.len()).contains(rank));
    chart
        .draw_series(tried.map(|rank| dot((rank as f64, height(rank - 1)))))?
        .label("ranks tried")
        .legend(|(x, y)| dot((x + 22, y)));
    style::legend(&mut chart, SeriesLabelPosition::UpperRight)
}

fn draw_quality(area: &Area, spectrum: &Spectrum) -> Result<()> {
    /// The curve runs to infinity at full rank; past this nobody sees a difference.
    const FLAWLESS: f64 = 60.0;
    let (curve, target) = (spectrum.predicted_psnr, spectrum.target_psnr);
    let measured = spectrum.measured_psnr.iter().map(|&(_, decibels)| decibels);
    let best = curve.last().copied().unwrap_or(target).min(FLAWLESS).max(target);
    let top = measured.filter(|decibels| decibels.is_finite()).fold(best, f64::max) + 3.0;
    // The legend needs room under the curve.
    let worst = curve.first().copied().unwrap_or(target).min(target);
    let bottom = worst - 0.25 * (top - worst);
    let end = (curve.len() + 1) as f64;

    let mut chart =
        style::chart(area, "Quality by rank").build_cartesian_2d(0.0..end, bottom..top)?;
    style::axes(&mut chart, "rank k", "PSNR (dB)")
        .x_labels(RANK_TICKS.min(curve.len() + 2))
        .x_label_formatter(&|rank| format!("{rank}"))
        .y_label_formatter(&|decibels| format!("{decibels}"))
        .draw()?;
    let shown = curve.iter().take(1 + curve.partition_point(|&decibels| decibels < top));
    let predicted = (1..).map(f64::from).zip(shown.map(|decibels| decibels.min(top)));
    let mut lines = vec![
        ("Eckart-Young".to_owned(), BLUE, predicted.collect()),
        (format!("target, {target} dB"), TEAL, vec![(0.0, target), (end, target)]),
    ];
    let even = spectrum.break_even_rank as f64;
    if even < end {
        // In the upper half, clear of the legend.
        let name = format!("break-even, {even}");
        lines.push((name, CRIMSON, vec![(even, (bottom + top) / 2.0), (even, top)]));
    }
    for (name, colour, points) in lines {
        chart
            .draw_series(LineSeries::new(points, style::line(colour)))?
            .label(name)
            .legend(style::key(style::line(colour)));
    }
    let measured = spectrum.measured_psnr.iter();
    chart
        .draw_series(measured.map(|&(rank, decibels)| dot((rank as f64, decibels.min(top)))))?
        .label("measured")
        .legend(|(x, y)| dot((x + 22, y)));
    style::legend(&mut chart, SeriesLabelPosition::LowerRight)
}

fn dot<At>(at: At) -> Circle<At, i32> {
    Circle::new(at, 9, AMBER.filled())
}
