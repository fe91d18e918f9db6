//! The singular value decomposition A = U Σ Vᵀ, built from the eigenpairs of AᵀA.
//!
//! **Weakness.** AᵀA has the eigenvalues σ², so singular values below about 1e-6 σ₁ drown in its
//! rounding. They are dropped, and everything here then treats them as zero. The engine's
//! `eckart::linalg::Svd` finds them, as do its `condition_number` and `least_squares`.

use crate::eigen::{check_work, leading_eigenpairs};
use crate::signs::conventional_sign;
use crate::vectors::scaled;
use crate::{Matrix, Result, checks};

/// The r singular triplets of an m×n matrix whose singular values are not zero.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Svd {
    /// The left singular vectors as columns, m×r.
    pub u: Matrix,
    /// The singular values, descending.
    pub s: Vec<f64>,
    /// The right singular vectors as columns, n×r, each with its largest entry positive.
    pub v: Matrix,
}

/// The SVD by way of the eigenproblem: vᵢ and σᵢ² are the eigenpairs of AᵀA, and uᵢ = A vᵢ / σᵢ.
///
/// ```
/// # use eckart_textbook::{Matrix, svd::svd_via_eigen};
/// let a = Matrix::from_rows(&[[2.0, 1.0], [0.5, 1.5]]);
/// let svd = svd_via_eigen(&a)?;
/// assert!((&svd.to_matrix() - &a).length() < 1e-12);
/// # Ok::<(), eckart_textbook::Error>(())
/// ```
pub fn svd_via_eigen(a: &Matrix) -> Result<Svd> {
    leading_triplets(a, usize::MAX)
}

/// The first `count` triplets of [`svd_via_eigen`], or fewer if the rank is lower.
pub fn leading_triplets(a: &Matrix, count: usize) -> Result<Svd> {
    checks::matrix("the matrix", a)?;
    check_work(a.rows().min(a.cols()), count)?;
    let svd = if a.rows() >= a.cols() {
        of_tall(a, count)?
    } else {
        // A Aᵀ is the smaller eigenproblem, and Aᵀ = V Σ Uᵀ.
        let Svd { u, s, v } = of_tall(&a.transposed(), count)?;
        Svd { u: v, s, v: u }
    };
    checks::in_range("the largest singular value", &svd.s)?;
    Ok(svd.with_conventional_signs())
}

/// V Σ⁻¹ Uᵀ b: of all the x that minimise ‖Ax − b‖, the shortest.
pub fn solve_with_svd(a: &Matrix, b: &[f64]) -> Result<Vec<f64>> {
    checks::system(a, b)?;
    let Svd { u, s, v } = svd_via_eigen(a)?;
    let along_u = u.transposed().apply(b);
    let along_v: Vec<f64> = along_u.iter().zip(&s).map(|(part, sigma)| part / sigma).collect();
    let x = v.apply(&along_v);
    checks::in_range("the solution", &x)?;
    Ok(x)
}

/// The sum of the first `rank` terms σᵢ uᵢ vᵢᵀ. By the Eckart-Young theorem no matrix of that rank
/// is closer to A, in the Frobenius or the spectral norm.
pub fn low_rank_approximation(a: &Matrix, rank: usize) -> Result<Matrix> {
    Ok(leading_triplets(a, rank)?.to_matrix())
}

/// The root of the sum of the squared entries, which is also √(σ₁² + … + σᵣ²).
pub fn frobenius_norm(a: &Matrix) -> Result<f64> {
    checks::matrix("the matrix", a)?;
    Ok(a.length())
}

/// σ₁: the most that A stretches any vector.
pub fn spectral_norm(a: &Matrix) -> Result<f64> {
    Ok(leading_triplets(a, 1)?.s.first().copied().unwrap_or(0.0))
}

/// κ = σ₁/σₙ, or infinity if a singular value was dropped, as happens from about κ = 1e6.
pub fn condition_number(a: &Matrix) -> Result<f64> {
    let s = svd_via_eigen(a)?.s;
    let full_rank = s.len() == a.rows().min(a.cols());
    Ok(if full_rank { s[0] / s[s.len() - 1] } else { f64::INFINITY })
}

impl Svd {
    /// U Σ: the rows of A in the coordinates of the right singular vectors.
    pub fn scores(&self) -> Matrix {
        &self.u * &Matrix::diagonal(&self.s)
    }

    /// U Σ Vᵀ.
    pub fn to_matrix(&self) -> Matrix {
        &self.scores() * &self.v.transposed()
    }

    /// The first `rank` triplets.
    pub fn truncated(&self, rank: usize) -> Self {
        let s = self.s.iter().copied().take(rank).collect();
        Self { u: self.u.first_columns(rank), s, v: self.v.first_columns(rank) }
    }

    /// Flips uᵢ and vᵢ together, which leaves their product as it is.
    fn with_conventional_signs(self) -> Self {
        let signs: Vec<f64> = self.v.columns().map(|v| conventional_sign(&v)).collect();
        let flips = Matrix::diagonal(&signs);
        Self { u: &self.u * &flips, s: self.s, v: &self.v * &flips }
    }
}

fn of_tall(a: &Matrix, count: usize) -> Result<Svd> {
    // In units of the largest entry, the squares in AᵀA stay within the range of `f64`.
    let unit = a.largest_entry().max(f64::MIN_POSITIVE);
    let a = a.map(|entry| entry / unit);

    let eigen = leading_eigenpairs(&a.gram(), count)?;
    let positive = eigen.values.iter().take_while(|&&value| value > 0.0);
    let s: Vec<f64> = positive.map(|value| value.sqrt()).collect();
    let v = eigen.vectors.first_columns(s.len());
    let u: Vec<_> = v.columns().zip(&s).map(|(v, s)| scaled(&a.apply(&v), 1.0 / s)).collect();
    Ok(Svd { u: Matrix::from_columns(a.rows(), &u), s: scaled(&s, unit), v })
}
