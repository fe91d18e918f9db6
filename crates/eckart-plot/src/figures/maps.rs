//! Matrices as maps of the plane.

use std::f64::consts::TAU;

use eckart_textbook::Matrix;
use eckart_textbook::elimination::determinant;
use eckart_textbook::maps::shear;
use eckart_textbook::samples::{plane_map, quarter_turn};
use eckart_textbook::svd::svd_via_eigen;
use plotters::style::Color;

use super::plane::{Plane, Point, all_mapped, along, mapped, point};
use crate::style::{AMBER, BLUE, CRIMSON, FAINT, GREY, TEAL};
use crate::{Area, Figure, Result};

const ORIGIN: Point = (0.0, 0.0);
const AXES: Option<(&str, &str)> = Some(("x₁", "x₂"));

/// A grid, the unit square and two eigenvectors, before and after M.
pub(super) fn grid() -> Result<Figure> {
    Figure::draw((1700, 740), |area| {
        let panels = area.split_evenly((1, 2));
        grid_panel(&panels[0], "Before: dashed lines are eigenvectors", &Matrix::identity(2))?;
        grid_panel(&panels[1], "After M: they stay on their lines", &plane_map())
    })
}

/// The letter F under a shear and a quarter turn, in both orders.
pub(super) fn letter() -> Result<Figure> {
    const F: [Point; 10] = [
        (0.0, 0.0),
        (0.4, 0.0),
        (0.4, 0.8),
        (1.0, 0.8),
        (1.0, 1.2),
        (0.4, 1.2),
        (0.4, 1.6),
        (1.3, 1.6),
        (1.3, 2.0),
        (0.0, 2.0),
    ];
    let (r, s) = (quarter_turn(), shear(1.0));
    let stages = [
        ("The letter", Matrix::identity(2), GREY),
        ("Shear first: S", s.clone(), AMBER),
        ("Then turn: R S", &r * &s, BLUE),
        ("The letter", Matrix::identity(2), GREY),
        ("Turn first: R", r.clone(), AMBER),
        ("Then shear: S R", &s * &r, BLUE),
    ];
    Figure::draw((1800, 1060), |area| {
        for (panel, (title, map, colour)) in area.split_evenly((2, 3)).iter().zip(&stages) {
            let plane = Plane::new(panel, title, -2.5..3.6, 1.6, AXES)?;
            plane.shape(&all_mapped(map, &F), *colour)?;
            plane.dot(ORIGIN, *colour)?;
        }
        Ok(())
    })
}

/// The unit circle on its way through Vᵀ, Σ and U.
pub(super) fn svd() -> Result<Figure> {
    let svd = svd_via_eigen(&plane_map())?;
    let turned = svd.v.transposed();
    let stretched = &Matrix::diagonal(&svd.s) * &turned;
    let stretches = format!("Σ stretches by {:.2} and {:.2}", svd.s[0], svd.s[1]);
    let stages = [
        ("The unit circle", Matrix::identity(2), ["v₁", "v₂"]),
        ("Vᵀ turns it", turned, ["e₁", "e₂"]),
        (&stretches, stretched.clone(), ["σ₁e₁", "σ₂e₂"]),
        ("U turns it: M = U Σ Vᵀ", &svd.u * &stretched, ["σ₁u₁", "σ₂u₂"]),
    ];
    let on_circle = |k| (TAU * f64::from(k) / 44.0).sin_cos();
    let circle: Vec<Point> = (0..44).map(on_circle).collect();
    Figure::draw((1600, 1160), |area| {
        for (panel, (title, map, names)) in area.split_evenly((2, 2)).iter().zip(&stages) {
            let plane = Plane::new(panel, title, -3.4..3.6, 0.0, AXES)?;
            plane.shape(&all_mapped(map, &circle), BLUE)?;
            for ((v, name), colour) in svd.v.columns().zip(names).zip([CRIMSON, TEAL]) {
                let tip = mapped(map, point(&v));
                plane.arrow(ORIGIN, tip, colour)?;
                plane.label(name, along(tip, 0.42 / tip.0.hypot(tip.1), tip), (0, 0), colour)?;
            }
        }
        Ok(())
    })
}

fn grid_panel(area: &Area, title: &str, map: &Matrix) -> Result<()> {
    const UNIT_SQUARE: [Point; 4] = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)];
    let plane = Plane::new(area, title, -3.3..6.3, 0.95, AXES)?;
    for k in -2..=4 {
        let at = f64::from(k) / 2.0;
        let stroke = if k % 2 == 0 { GREY.mix(0.6).stroke_width(2) } else { FAINT.stroke_width(2) };
        plane.path(&all_mapped(map, &[(at, -1.0), (at, 2.0)]), stroke)?;
        plane.path(&all_mapped(map, &[(-1.0, at), (2.0, at)]), stroke)?;
    }
    plane.shape(&all_mapped(map, &UNIT_SQUARE), BLUE)?;
    plane.arrow(ORIGIN, mapped(map, (1.0, 0.0)), BLUE)?;
    plane.arrow(ORIGIN, mapped(map, (0.0, 1.0)), BLUE)?;
    plane.label(&format!("blue area: {}", determinant(map)?), (-0.4, 3.6), (0, 0), BLUE)?;

    let eigenvectors = [((2.0, 1.0), 3.05, (52, 34), AMBER), ((1.0, -1.0), 2.2, (92, 22), CRIMSON)];
    for (vector, reach, offset, colour) in eigenvectors {
        plane.dashed(&[along(ORIGIN, -1.6, vector), along(ORIGIN, reach, vector)], colour)?;
        let (x, y) = mapped(map, vector);
        plane.dot((x, y), colour)?;
        plane.label(&format!("({x}, {y})"), (x, y), offset, colour)?;
    }
    Ok(())
}
