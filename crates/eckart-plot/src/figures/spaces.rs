//! Subspaces, and projections onto them.

use eckart_textbook::Matrix;
use eckart_textbook::least_squares::project_onto_column_space;
use eckart_textbook::pca::pca;
use eckart_textbook::samples::{plane_and_target, worked_example};

use super::plane::{Plane, Point, along, point};
use crate::style::{AMBER, BLUE, CRIMSON, FAINT, GREY, INK, TEAL, line};
use crate::{Figure, Result};

const ORIGIN: Point = (0.0, 0.0);

/// A point, its projection onto a plane in three dimensions, and the error between them.
pub(super) fn projection() -> Result<Figure> {
    // An oblique view: the columns are where the three axes point on the page.
    let camera = Matrix::from_rows(&[[-0.55, 1.0, 0.0], [-0.5, -0.16, 1.0]]);
    let seen = |x: &[f64]| point(&camera.apply(x));
    let (a, b) = plane_and_target();
    let (target, foot) = (seen(&b), seen(&project_onto_column_space(&a, &b)?));
    let in_plane = |weights: [f64; 2]| seen(&a.apply(&weights));

    Figure::draw((1300, 760), |area| {
        let title = "The closest point of a plane is the foot of the perpendicular";
        let plane = Plane::new(area, title, -1.1..1.7, 0.09, None)?;
        plane.shape(&[[-0.25, -0.2], [1.3, -0.2], [1.3, 1.4], [-0.25, 1.4]].map(in_plane), TEAL)?;
        plane.label("column space of A", in_plane([1.3, 0.75]), (30, 44), TEAL)?;
        // The axes stand aside, where they cross nothing.
        let corner = (-0.75, 0.45);
        for (name, direction) in ["x₁", "x₂", "x₃"].into_iter().zip(camera.columns()) {
            plane.arrow(corner, along(corner, 0.25, point(&direction)), GREY)?;
            plane.label(name, along(corner, 0.33, point(&direction)), (0, 0), GREY)?;
        }
        plane.label("0", ORIGIN, (-26, -4), INK)?;
        let vectors = [
            ("a₁", in_plane([1.0, 0.0]), (26, 14), TEAL),
            ("a₂", in_plane([0.0, 1.0]), (24, -4), TEAL),
            ("b", target, (0, -26), BLUE),
            ("p = A x", foot, (10, 30), AMBER),
        ];
        for (name, tip, offset, colour) in vectors {
            plane.arrow(ORIGIN, tip, colour)?;
            plane.label(name, tip, offset, colour)?;
        }
        let (error, inward) = (along(target, -1.0, foot), along(ORIGIN, -0.11, foot));
        let raised = along(foot, 0.11, error);
        plane.path(&[raised, along(raised, 1.0, inward), along(foot, 1.0, inward)], line(GREY))?;
        plane.arrow(foot, target, CRIMSON)?;
        plane.label("e = b - p", along(foot, 0.75, error), (76, 0), CRIMSON)
    })
}

/// The four fundamental subspaces, and what A and Aᵀ do to them.
pub(super) fn subspaces() -> Result<Figure> {
    Figure::draw((1600, 960), |area| {
        let title = "The four subspaces of an m×n matrix A of rank r";
        let plane = Plane::new(area, title, -8.0..8.0, 0.3, None)?;
        let inputs = [["row space", "dimension r"], ["null space", "dimension n - r"]];
        let outputs = [["column space", "dimension r"], ["left null space", "dimension m - r"]];
        perpendicular_pair(&plane, -1.0, "inputs: n entries", inputs)?;
        perpendicular_pair(&plane, 1.0, "outputs: m entries", outputs)?;

        plane.arrow((-2.6, 2.2), (2.6, 2.2), BLUE)?;
        plane.label("A, one to one", (0.0, 2.2), (0, -28), BLUE)?;
        plane.arrow((2.6, 1.7), (-2.6, 1.7), TEAL)?;
        plane.label("Aᵀ, one to one", (0.0, 1.7), (0, 30), TEAL)?;
        plane.arrow((-2.9, -1.5), (4.5, -0.06), BLUE)?;
        plane.label("A sends it to 0", (-1.6, -1.25), (0, 56), BLUE)?;
        plane.arrow((2.9, -1.5), (-4.5, -0.06), TEAL)?;
        plane.label("Aᵀ sends it to 0", (1.6, -1.25), (0, 56), TEAL)?;
        plane.label(
            "A least-squares residual lies in the left null space.",
            (0.0, -3.7),
            (0, 0),
            INK,
        )
    })
}

/// The worked example's points, principal axes and rank-one approximation.
pub(super) fn principal_axes() -> Result<Figure> {
    let data = worked_example().0;
    let pca = pca(&data, None)?;
    let (mean, projected) = (point(&pca.mean), pca.reconstruct(1));
    Figure::draw((1300, 940), |area| {
        let title = "Principal axes, and the error of keeping only the first";
        let plane = Plane::new(area, title, 1.0..9.6, 3.2, Some(("feature 1", "feature 2")))?;
        let first = point(pca.components.row(0));
        plane.path(&[along(mean, -4.2, first), mean], line(FAINT))?;
        for (k, offset) in [(0, (30, -36)), (1, (-60, -28))] {
            let tip = along(mean, 1.35 * pca.variances[k].sqrt(), point(pca.components.row(k)));
            plane.arrow(mean, tip, TEAL)?;
            plane.label(
                &format!("v{}: variance {:.2}", ["₁", "₂"][k], pca.variances[k]),
                tip,
                offset,
                TEAL,
            )?;
        }
        for i in 0..data.rows() {
            let (given, moved) = (point(data.row(i)), point(projected.row(i)));
            plane.dashed(&[given, moved], CRIMSON)?;
            plane.dot(given, BLUE)?;
            plane.dot(moved, AMBER)?;
        }
        plane.dot(mean, INK)?;
        plane.label("mean", mean, (34, 32), INK)?;
        plane.label("observation", point(data.row(3)), (0, -32), BLUE)?;
        plane.label("rank-one approximation", point(projected.row(0)), (130, 38), AMBER)?;
        plane.label("error", point(data.row(2)), (28, -58), CRIMSON)
    })
}

/// Two boxes that meet at a right angle in the zero vector, on the left (−1) or right (1) `side`.
fn perpendicular_pair(
    plane: &Plane,
    side: f64,
    heading: &str,
    names: [[&str; 2]; 2],
) -> Result<()> {
    let zero = (4.7 * side, 0.0);
    let boxes = [(1.75, BLUE), (-1.6, AMBER)];
    for ((reach, colour), [name, dimension]) in boxes.into_iter().zip(names) {
        let corners = [(0.0, 0.0), (1.0, 1.0), (0.0, 2.0), (-1.0, 1.0)];
        plane.shape(&corners.map(|corner| along(zero, reach, corner)), colour)?;
        let centre = along(zero, reach, (0.0, 1.0));
        plane.label(name, centre, (0, -18), INK)?;
        plane.label(dimension, centre, (0, 18), INK)?;
    }
    plane.dot(zero, INK)?;
    plane.label("0, at right angles", zero, (side as i32 * 150, 0), INK)?;
    plane.label(heading, along(zero, 3.9, (0.0, 1.0)), (0, 0), INK)
}
