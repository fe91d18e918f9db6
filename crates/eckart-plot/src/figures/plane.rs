//! A panel for geometry: one unit is as long across as up, so angles and circles keep their shape.

use std::ops::Range;

use eckart_textbook::Matrix;
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::style::{self, TEXT_SIZE, TITLE_SIZE};
use crate::{Area, Result};

const MARGIN: u32 = 20;
/// The room for tick labels and an axis name, on the left and below.
const LABEL_ROOM: (u32, u32) = (96, 84);
/// The length and half the width of an arrow's head, in pixels.
const HEAD: (f64, f64) = (22.0, 9.0);

pub(super) type Point = (f64, f64);

pub(super) struct Plane<'a> {
    area: DrawingArea<SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>,
}

impl<'a> Plane<'a> {
    /// A titled panel that shows `across`, and as much around the height `middle` as then fits.
    /// It has axes if they are given names.
    pub(super) fn new(
        area: &Area<'a>,
        title: &str,
        across: Range<f64>,
        middle: f64,
        axis_names: Option<(&str, &str)>,
    ) -> Result<Self> {
        let area =
            area.margin(MARGIN, MARGIN, MARGIN, MARGIN).titled(title, style::text(TITLE_SIZE))?;
        let (left, below) = if axis_names.is_some() { LABEL_ROOM } else { (0, 0) };
        let (width, height) = area.dim_in_pixel();
        let aspect = f64::from(height - below - MARGIN) / f64::from(width - left);
        let reach = aspect * (across.end - across.start) / 2.0;

        let mut chart = ChartBuilder::on(&area)
            .margin_top(MARGIN)
            .y_label_area_size(left)
            .x_label_area_size(below)
            .build_cartesian_2d(across, middle - reach..middle + reach)?;
        if let Some((x_name, y_name)) = axis_names {
            let tick = |value: &f64| format!("{}", value + 0.0);
            let mut axes = style::axes(&mut chart, x_name, y_name);
            axes.x_label_formatter(&tick).y_label_formatter(&tick).disable_mesh().draw()?;
        }
        Ok(Self { area: chart.plotting_area().clone() })
    }

    pub(super) fn path(&self, points: &[Point], stroke: ShapeStyle) -> Result<()> {
        Ok(self.area.draw(&PathElement::new(points, stroke))?)
    }

    pub(super) fn dashed(&self, points: &[Point], colour: RGBColor) -> Result<()> {
        Ok(self.area.draw(&DashedPathElement::new(
            points.to_vec(),
            14,
            10,
            colour.stroke_width(3),
        ))?)
    }

    /// A tinted polygon with an outline.
    pub(super) fn shape(&self, corners: &[Point], colour: RGBColor) -> Result<()> {
        self.area.draw(&Polygon::new(corners, colour.mix(0.16)))?;
        self.path(&[corners, &corners[..2]].concat(), colour.stroke_width(3))
    }

    pub(super) fn dot(&self, at: Point, colour: RGBColor) -> Result<()> {
        Ok(self.area.draw(&Circle::new(at, 9, colour.filled()))?)
    }

    pub(super) fn arrow(&self, from: Point, to: Point, colour: RGBColor) -> Result<()> {
        let (tail, tip) = (self.area.map_coordinate(&from), self.area.map_coordinate(&to));
        let back = (tail.0 - tip.0, tail.1 - tip.1);
        let (sin, cos) = f64::from(back.1).atan2(f64::from(back.0)).sin_cos();
        let corner = |side: f64| {
            ((HEAD.0 * cos - side * sin).round() as i32, (HEAD.0 * sin + side * cos).round() as i32)
        };
        let shaft = PathElement::new([back, corner(0.0)], style::line(colour));
        let head = Polygon::new([(0, 0), corner(HEAD.1), corner(-HEAD.1)], colour.filled());
        Ok(self.area.draw(&(EmptyElement::at(to) + shaft + head))?)
    }

    /// Text centred `offset` pixels to the right of and below a point.
    pub(super) fn label(
        &self,
        text: &str,
        at: Point,
        offset: (i32, i32),
        colour: RGBColor,
    ) -> Result<()> {
        let font = style::text(TEXT_SIZE).color(&colour).pos(Pos::new(HPos::Center, VPos::Center));
        Ok(self.area.draw(&(EmptyElement::at(at) + Text::new(text.to_owned(), offset, font)))?)
    }
}

/// Where a matrix of two rows and two columns sends a point.
pub(super) fn mapped(map: &Matrix, (x, y): Point) -> Point {
    point(&map.apply(&[x, y]))
}

pub(super) fn all_mapped(map: &Matrix, points: &[Point]) -> Vec<Point> {
    points.iter().map(|&at| mapped(map, at)).collect()
}

pub(super) fn point(coordinates: &[f64]) -> Point {
    (coordinates[0], coordinates[1])
}

/// `from + factor · direction`.
pub(super) fn along(from: Point, factor: f64, direction: Point) -> Point {
    (from.0 + factor * direction.0, from.1 + factor * direction.1)
}
