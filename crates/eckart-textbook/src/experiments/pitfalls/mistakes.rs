//! Slips that exact arithmetic would not cure. Most are shown on the worked example.

use super::Pitfall;
use crate::datasets::random_matrix;
use crate::echelon::null_space_basis;
use crate::eigen::{Eigen, eigenvalues_2x2, symmetric_eigen, symmetric_eigen_2x2};
use crate::pca::{covariance, pca};
use crate::power::{Stopping, power_iteration};
use crate::samples::{plane_map, worked_example};
use crate::signs::align_signs;
use crate::svd::svd_via_eigen;
use crate::trace::trace_worked_example;
use crate::vectors::{angle, inner, length, plus_multiple};
use crate::{Matrix, Result};

/// `eigh` in Python lists eigenvalues in ascending order, so its column 0 has the least variance.
pub fn wrong_column() -> Result<Pitfall> {
    let s = covariance(&worked_example().0)?;
    let Eigen { values, vectors } = symmetric_eigen_2x2(&s)?;
    let ascending = vectors.select_columns(&[1, 0]);
    let (first, last) = (ascending.column(0), ascending.column(1));
    let variance = |v: &[f64]| inner(v, &s.apply(v));
    let residual = |v: &[f64]| length(&plus_multiple(&s.apply(v), -values[0], v));
    Ok(Pitfall {
        title: "The wrong column of an eigen-decomposition in ascending order",
        remedy: "Reorder values and vectors together, and check S v = λ v for the pair you use.",
        findings: vec![
            ("first column", first.clone()),
            ("variance along it", vec![variance(&first)]),
            ("last column", last.clone()),
            ("variance along that", vec![variance(&last)]),
            ("‖S v - λ1 v‖, first column", vec![residual(&first)]),
            ("‖S v - λ1 v‖, last column", vec![residual(&last)]),
        ],
    })
}

/// Two right answers can be as far apart as unit vectors get.
pub fn unaligned_signs() -> Result<Pitfall> {
    let data = worked_example().0;
    let ours = pca(&data, Some(1))?.components.transposed();
    let run = power_iteration(&covariance(&data)?, &[-1.0, 0.0], Stopping::default())?;
    let other = Matrix::from_columns(2, &[run.vector]);
    Ok(Pitfall {
        title: "Comparing eigenvectors without aligning their signs",
        remedy: "Align the signs before comparing, and give stored components one convention.",
        findings: vec![
            ("from pca", ours.column(0)),
            ("from power iteration", other.column(0)),
            ("distance", vec![(&ours - &other).length()]),
            ("distance after align_signs", vec![(&ours - &align_signs(&ours, &other)?).length()]),
        ],
    })
}

/// Points spread along the first axis, around (0, 20).
pub fn uncentred_pca() -> Result<Pitfall> {
    let (mean, spread) = ([0.0, 20.0], [3.0, 0.5]);
    let noise = random_matrix(200, 2, 0)?;
    let points = Matrix::from_fn(200, 2, |i, j| mean[j] + spread[j] * noise[(i, j)]);
    let centred = pca(&points, Some(1))?;
    Ok(Pitfall {
        title: "PCA without centring",
        remedy: "Subtract the mean first, and take that mean from the training rows alone.",
        findings: vec![
            ("mean", centred.mean.clone()),
            ("first direction, uncentred", svd_via_eigen(&points)?.v.column(0)),
            ("first direction, centred", centred.components.row(0).to_vec()),
        ],
    })
}

/// `numpy.var` divides by m, and `numpy.cov` by m − 1.
pub fn mixed_divisors() -> Result<Pitfall> {
    let trace = trace_worked_example()?;
    let m = trace.x.rows() as f64;
    let (population, sample) = (&trace.gram * (1.0 / m), covariance(&trace.features)?);
    let first_share = |s: &Matrix| symmetric_eigen_2x2(s).map(|eigen| eigen.values[0] / s.trace());
    Ok(Pitfall {
        title: "Mixing the divisors m and m - 1",
        remedy: "Directions and shares do not depend on it; say which one a variance uses.",
        findings: vec![
            ("variance of the first feature, over m", vec![population[(0, 0)]]),
            ("variance of the first feature, over m - 1", vec![sample[(0, 0)]]),
            ("their quotient", vec![sample[(0, 0)] / population[(0, 0)]]),
            (
                "first component's share, both ways",
                vec![first_share(&population)?, first_share(&sample)?],
            ),
        ],
    })
}

/// NumPy stretches shapes (n,) and (n, 1) to n×n, and subtracts every prediction from every target.
pub fn broadcast_residual() -> Result<Pitfall> {
    let trace = trace_worked_example()?;
    let (y, p) = (&trace.y, &trace.fit.projection);
    let broadcast = Matrix::from_fn(p.len(), y.len(), |i, j| y[j] - p[i]);
    Ok(Pitfall {
        title: "A flat vector minus a column, under broadcasting",
        remedy: "Check the shape of a residual before summing its squares.",
        findings: vec![
            ("shape of the result", vec![broadcast.rows() as f64, broadcast.cols() as f64]),
            ("its sum of squares", vec![broadcast.length().powi(2)]),
            ("the true sum of squares", vec![length(&trace.fit.residual).powi(2)]),
        ],
    })
}

/// They are the same only for a symmetric matrix with no negative eigenvalue.
pub fn eigenvalues_for_singular_values() -> Result<Pitfall> {
    let m = plane_map();
    let eigenvalues = eigenvalues_2x2(&m)?.map(|(real, _)| real);
    let eigenvector = |value| null_space_basis(&(&m - &(&Matrix::identity(2) * value)));
    let between =
        angle(eigenvector(eigenvalues[0])?.as_slice(), eigenvector(eigenvalues[1])?.as_slice())?;
    let degrees = between.to_degrees();
    Ok(Pitfall {
        title: "Eigenvalues taken for singular values",
        remedy: "The most that a matrix stretches anything is σ1, which can exceed every |λ|.",
        findings: vec![
            ("eigenvalues of M", eigenvalues.to_vec()),
            ("singular values of M", svd_via_eigen(&m)?.s),
            ("degrees between its eigenvector lines", vec![degrees.min(180.0 - degrees)]),
        ],
    })
}

/// X Xᵀ compares examples, not features.
pub fn wrong_product() -> Result<Pitfall> {
    let x = trace_worked_example()?.x;
    let (features, examples) =
        (symmetric_eigen(&x.gram())?, symmetric_eigen(&x.transposed().gram())?);
    Ok(Pitfall {
        title: "Covariance from X Xᵀ",
        remedy: "With one example a row, use XᵀX. The eigenvectors of X Xᵀ are the u, not the v.",
        findings: vec![
            ("eigenvalues of XᵀX", features.values),
            ("eigenvalues of X Xᵀ", examples.values),
            ("first eigenvector of XᵀX", features.vectors.column(0)),
            ("first eigenvector of X Xᵀ", examples.vectors.column(0)),
        ],
    })
}
