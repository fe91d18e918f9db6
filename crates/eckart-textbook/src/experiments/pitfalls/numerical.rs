//! Methods that are right on paper.

use eckart::linalg;

use super::Pitfall;
use crate::datasets::{matrix_with_singular_values, polynomial_design};
use crate::echelon::rank;
use crate::elimination::determinant;
use crate::experiments::convergence::{RATIOS, convergence_runs};
use crate::experiments::engine;
use crate::experiments::stability::{POINTS, polynomial_fit};
use crate::power::{Stopping, power_iteration, power_steps, random_start};
use crate::svd::svd_via_eigen;
use crate::{Matrix, Result};

/// AᵀA has the condition number κ², on a polynomial fit of degree 9.
pub fn normal_equations() -> Result<Pitfall> {
    let fit = polynomial_fit(9)?;
    let gram = polynomial_design(POINTS, 9)?.gram();
    Ok(Pitfall {
        title: "The normal equations on an ill-conditioned fit (a polynomial of degree 9)",
        remedy: "Factor A itself, and never invert AᵀA.",
        findings: vec![
            ("κ(A)", vec![fit.condition]),
            ("κ(AᵀA)", vec![engine::condition_number(&gram)?]),
            ("error of the normal equations", Vec::from_iter(fit.normal)),
            ("error through the inverse", Vec::from_iter(fit.inverse)),
            ("error of QR", vec![fit.qr]),
            ("error of the engine", vec![fit.engine]),
            ("κ(A)²ε at degree 11", vec![polynomial_fit(11)?.condition.powi(2) * f64::EPSILON]),
        ],
    })
}

/// Classical Gram-Schmidt loses orthogonality, and a plain Qᵀb passes the loss on.
pub fn classical_gram_schmidt() -> Result<Pitfall> {
    let fit = polynomial_fit(9)?;
    Ok(Pitfall {
        title: "Classical Gram-Schmidt (the same fit)",
        remedy: "Use the modified variant and treat b as one more column, or use the engine's QR.",
        findings: vec![
            ("‖QᵀQ - I‖, classical", vec![fit.classical_loss]),
            ("‖QᵀQ - I‖, modified", vec![fit.modified_loss]),
            ("‖QᵀQ - I‖, engine", vec![fit.engine_loss]),
            ("‖QᵀQ - I‖, classical, degree 11", vec![polynomial_fit(11)?.classical_loss]),
            ("error of the fit, modified, Qᵀb as a product", vec![fit.plain_product]),
            ("error of the fit, modified, Qᵀb step by step", vec![fit.qr]),
        ],
    })
}

/// σ = 1e-10 becomes 1e-20 in AᵀA, far below the rounding of its entries.
pub fn svd_through_gram() -> Result<Pitfall> {
    let truth = vec![1.0, 1e-4, 1e-10];
    let a = matrix_with_singular_values(20, 3, &truth, 0)?;
    let eigenvalues = linalg::symmetric_eigenvalues(engine::view(&a.gram())?, None)?;
    Ok(Pitfall {
        title: "Singular values through AᵀA",
        remedy: "No eigenvalue solver can undo the squaring: take the SVD of A, for PCA too.",
        findings: vec![
            ("true values", truth),
            ("svd_via_eigen", svd_via_eigen(&a)?.s),
            ("√|λ| of AᵀA, by the engine", eigenvalues.iter().map(|v| v.abs().sqrt()).collect()),
            ("SVD of A, by the engine", engine::singular_values(&a)?),
        ],
    })
}

/// A perfect matrix can have a tiny determinant, and a singular one a determinant that is not 0.
pub fn determinant_as_rank_test() -> Result<Pitfall> {
    let small = &Matrix::identity(30) * 0.1;
    let of_rank_three = |seed| matrix_with_singular_values(5, 5, &[3.0, 2.0, 1.0], seed);
    let determinants = (0..4).map(|seed| determinant(&of_rank_three(seed)?));
    let singular = of_rank_three(0)?;
    Ok(Pitfall {
        title: "The determinant, or an exact zero, as a test of singularity",
        remedy: "Count the singular values or pivots that are not tiny beside the largest.",
        findings: vec![
            ("determinant of 0.1 I, 30×30", vec![determinant(&small)?]),
            ("its condition number", vec![engine::condition_number(&small)?]),
            ("determinants of four 5×5 matrices of rank 3", determinants.collect::<Result<_>>()?),
            ("singular values of the first", engine::singular_values(&singular)?),
            ("its rank, with a tolerance", vec![rank(&singular)? as f64]),
        ],
    })
}

/// Power iteration slows as the gap closes, swings when there is none, and misses an eigenvector
/// that its start has no part of.
pub fn no_gap() -> Result<Pitfall> {
    let steps = convergence_runs()?.iter().map(|run| run.iterations as f64).collect();
    let swinging = power_steps(&Matrix::diagonal(&[3.0, -3.0]), &[1.0, 1.0], 100)?;
    let a = Matrix::diagonal(&[3.0, 1.0]);
    let value_from = |start: &[f64]| power_iteration(&a, start, Stopping::default());
    Ok(Pitfall {
        title: "Power iteration without a gap",
        remedy: "Start at random, watch the residual, and use a Krylov solver when the gap is small.",
        findings: vec![
            ("λ2/λ1", RATIOS.to_vec()),
            ("steps needed", steps),
            ("diag(3, -3), step 99", swinging[99].vector.clone()),
            ("diag(3, -3), step 100", swinging[100].vector.clone()),
            ("λ of diag(3, 1), starting at (0, 1)", vec![value_from(&[0.0, 1.0])?.value]),
            ("λ of diag(3, 1), starting at random", vec![value_from(&random_start(2, 0))?.value]),
        ],
    })
}
