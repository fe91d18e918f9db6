//! The eigendecomposition of a general square matrix.

pub use faer::complex::Complex;
use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{ComputeEigenvectors, evd_real, evd_scratch};

use super::inverse_iteration::Hessenberg;
use super::support::{check_range, cubed, normalize, scratch};
use super::{Householder, Vectors, symmetric_eigen};
use crate::error::{Error, Input, Result};
use crate::kernel::{checkpoint, multiply, vector, widen, with_threads};
use crate::matrix::{Data, Matrix, Real, View};

/// `A v = λ v` for each eigenpair of a square matrix. Complex eigenvalues come in conjugate pairs,
/// the one with positive imaginary part first, and the order is otherwise not defined.
///
/// ```
/// use eckart::{Matrix, linalg::{Complex, Eigen}};
///
/// let quarter_turn = Eigen::new(&Matrix::from_rows(&[[0.0, -1.0], [1.0, 0.0]]))?;
/// assert_eq!(quarter_turn.values(), [Complex::new(0.0, 1.0), Complex::new(0.0, -1.0)]);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Eigen<T = f64> {
    values: Vec<Complex<T>>,
    vectors: Matrix<Complex<T>>,
}

impl<T: Real> Eigen<T> {
    /// Decomposes a square matrix.
    pub fn new<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        let pairs = decompose(a.into().into(), Vectors::Full)?;
        let n = pairs.values.len();
        let vectors = Matrix::from_fn(n, n, |i, j| round(pairs.entry(i, j)));
        Ok(Self { values: pairs.values.into_iter().map(round).collect(), vectors })
    }

    /// The eigenvalues.
    pub fn values(&self) -> &[Complex<T>] {
        &self.values
    }

    /// The eigenvectors, as columns of unit length.
    pub fn vectors(&self) -> &Matrix<Complex<T>> {
        &self.vectors
    }

    /// The eigenvalues and eigenvectors.
    pub fn into_parts(self) -> (Vec<Complex<T>>, Matrix<Complex<T>>) {
        (self.values, self.vectors)
    }
}

/// The values of [`Eigen`] alone.
///
/// ```
/// let values = eckart::linalg::eigenvalues(&eckart::Matrix::from_rows(&[[2.0, 7.0], [0.0, 3.0]]))?;
/// assert_eq!((values[0].re, values[1].re), (2.0, 3.0));
/// # Ok::<(), eckart::Error>(())
/// ```
pub fn eigenvalues<'a, T: Real>(a: impl Into<View<'a, T>>) -> Result<Vec<Complex<T>>> {
    Ok(decompose(a.into().into(), Vectors::None)?.values.into_iter().map(round).collect())
}

fn round<T: Real>(value: Complex<f64>) -> Complex<T> {
    Complex::new(T::from_f64(value.re), T::from_f64(value.im))
}

struct Pairs {
    values: Vec<Complex<f64>>,
    /// The two columns of a conjugate pair hold the real and imaginary part of its first vector.
    vectors: Matrix,
}

/// Tries after the first, each with the matrix in a new random basis.
const RETRIES: u64 = 3;
/// Random starts for inverse iteration; each succeeds more often than not.
const REPAIRS: usize = 12;
/// The eigenvalues fail their check when they are off by this many roundings times the size.
const CHECK_ROUNDINGS: f64 = 32.0;
/// A vector fails when its residual is this many roundings of the Frobenius norm, times `√size`.
const RESIDUAL_ROUNDINGS: f64 = 8.0;

fn decompose(data: Data, vectors: Vectors) -> Result<Pairs> {
    data.check_square()?;
    let mut a = widen(data, Input::Matrix)?;
    let n = a.rows();
    let mut pairs = if (0..n).all(|j| (0..j).all(|i| a[(i, j)] == a[(j, i)])) {
        let (values, vectors) = symmetric_eigen(a, vectors)?;
        Pairs { values: values.into_iter().map(Complex::from).collect(), vectors }
    } else {
        let scale = normalize(&mut a);
        let mut pairs = first_that_holds(&a, vectors)?;
        pairs.values.iter_mut().for_each(|value| *value /= scale);
        pairs
    };
    let parts: Vec<f64> = pairs.values.iter().flat_map(|value| [value.re, value.im]).collect();
    check_range(&parts, data.precision(), "an eigenvalue")?;
    pairs.turn_largest_entries_real();
    Ok(pairs)
}

/// Balancing nearly always helps but can spoil the vectors, and the QR iteration can stall on a
/// special structure that a change of basis removes.
fn first_that_holds(a: &Matrix, vectors: Vectors) -> Result<Pairs> {
    let n = a.rows();
    let (mut balanced, scales) = balance(a.clone());
    let factor = normalize(&mut balanced);
    if let Some(mut pairs) = by_schur(&balanced, vectors)? {
        pairs.values.iter_mut().for_each(|value| *value /= factor);
        pairs.vectors.scale_rows(|i| scales[i]);
        if pairs.normalize_and_check(a)? {
            return Ok(pairs);
        }
    }
    for seed in 0..=RETRIES {
        let random =
            || Householder::new(Matrix::random(n, n, &mut fastrand::Rng::with_seed(seed)), n);
        let q = if seed == 0 { Matrix::identity(n, n)? } else { random()?.q(n)? };
        let turned = multiply(q.mat().transpose(), multiply(a.mat(), q.mat())?.mat())?;
        if let Some(mut pairs) = by_schur(&turned, vectors)? {
            pairs.vectors = multiply(q.mat(), pairs.vectors.mat())?;
            if pairs.normalize_and_check(a)? {
                return Ok(pairs);
            }
        }
    }
    Err(Error::NoConvergence(format!("the eigenvalues did not converge in {RETRIES} other bases")))
}

/// `D⁻¹ A D` with rows and columns of like size, and the powers of two in `D` (Parlett and
/// Reinsch, 1969). Counting the diagonal keeps nearly triangular matrices from being overdone.
fn balance(mut a: Matrix) -> (Matrix, Vec<f64>) {
    const MOST_SWEEPS: usize = 32;
    /// A step must shrink the sum of the two norms to this share to be worth its rounding.
    const WORTHWHILE: f64 = 0.95;
    let n = a.rows();
    let mut scales = vec![1.0; n];
    for _ in 0..MOST_SWEEPS {
        let mut changed = false;
        for j in 0..n {
            let (column, row) = (vector::norm(a.col(j)), vector::norm(&a.row(j)));
            let factor = vector::normalizer((2.0 * column / row).sqrt());
            if column * factor + row / factor < WORTHWHILE * (column + row) {
                (0..n).filter(|&i| i != j).for_each(|i| {
                    a[(i, j)] *= factor;
                    a[(j, i)] /= factor;
                });
                scales[j] *= factor;
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    (a, scales)
}

/// faer's decomposition, if the sums of the eigenvalues and of their squares are right. faer does
/// not report an iteration that ran out.
fn by_schur(a: &Matrix, vectors: Vectors) -> Result<Option<Pairs>> {
    let (n, wanted) = (a.rows(), vectors != Vectors::None);
    let (mut real, mut imaginary) = (vec![0.0; n], vec![0.0; n]);
    let mut v = Matrix::zeros(n, if wanted { n } else { 0 })?;
    let converged = with_threads(cubed(n) / 2.0, |par| {
        let (no, defaults) = (ComputeEigenvectors::No, Default::default());
        let compute = if wanted { ComputeEigenvectors::Yes } else { no };
        let mut memory = scratch(evd_scratch::<f64>(n, no, compute, par, defaults))?;
        let [real, imaginary] = [&mut real, &mut imaginary].map(|x| DiagMut::from_slice_mut(x));
        let (v, stack) = (wanted.then(|| v.mat_mut()), MemStack::new(&mut memory));
        Ok::<_, Error>(evd_real(a.mat(), real, imaginary, None, v, par, stack, defaults).is_ok())
    })?;
    let values: Vec<_> =
        real.iter().zip(&imaginary).map(|(&re, &im)| Complex::new(re, im)).collect();
    let norm = vector::norm(a.as_slice());
    let allowed = CHECK_ROUNDINGS * f64::EPSILON * n as f64 * norm;
    let first: f64 = (0..n).map(|j| a[(j, j)] - real[j]).sum();
    let second: f64 = (0..n).map(|j| vector::dot(&a.row(j), a.col(j)) - values[j].powi(2).re).sum();
    let right = converged && first.abs() <= allowed && second.abs() <= allowed * norm;
    Ok(right.then_some(Pairs { values, vectors: v }))
}

impl Pairs {
    /// The first column of each real eigenvector or conjugate pair, and how many columns it has.
    fn groups(&self) -> Vec<(usize, usize)> {
        let (mut groups, mut first) = (Vec::new(), 0);
        while first < self.vectors.cols() {
            let count = if self.values[first].im == 0.0 { 1 } else { 2 };
            groups.push((first, count));
            first += count;
        }
        groups
    }

    fn entry(&self, i: usize, j: usize) -> Complex<f64> {
        let v = &self.vectors;
        match self.values[j].im {
            0.0 => v[(i, j)].into(),
            0.0.. => Complex::new(v[(i, j)], v[(i, j + 1)]),
            _ => Complex::new(v[(i, j - 1)], -v[(i, j)]),
        }
    }

    /// Scales the vectors to unit length and repairs those that need it. Says whether each then has
    /// a small residual.
    fn normalize_and_check(&mut self, a: &Matrix) -> Result<bool> {
        for (first, _) in self.groups() {
            if self.values[first].im < 0.0 {
                self.values.swap(first, first + 1);
                vector::scale(self.vectors.col_mut(first + 1), -1.0);
            }
        }
        let mut wrong = self.wrong_groups(a)?;
        if wrong.is_empty() {
            return Ok(true);
        }
        let (hessenberg, mut random) = (Hessenberg::new(a)?, fastrand::Rng::with_seed(1));
        for _ in 0..REPAIRS {
            for (done, &(first, count)) in wrong.iter().enumerate() {
                checkpoint(done, wrong.len())?;
                let parts = hessenberg.eigenvector(self.values[first], &mut random)?;
                self.vectors
                    .mat_mut()
                    .subcols_mut(first, count)
                    .copy_from(parts.mat().subcols(0, count));
            }
            wrong = self.wrong_groups(a)?;
        }
        Ok(wrong.is_empty())
    }

    /// Scales the vectors to unit length, and returns the groups whose residual is too large.
    fn wrong_groups(&mut self, a: &Matrix) -> Result<Vec<(usize, usize)>> {
        let (n, mut groups) = (a.rows(), self.groups());
        for &(first, count) in &groups {
            let entries = &mut self.vectors.values_mut()[first * n..][..count * n];
            vector::scale(entries, vector::norm(entries).recip());
        }
        let images =
            Self { values: self.values.clone(), vectors: multiply(a.mat(), self.vectors.mat())? };
        let allowed =
            RESIDUAL_ROUNDINGS * f64::EPSILON * (n as f64).sqrt() * vector::norm(a.as_slice());
        groups.retain(|&(j, _)| {
            let gap = |i| (images.entry(i, j) - self.values[j] * self.entry(i, j)).norm_sqr();
            let length = vector::norm(self.vectors.col(j));
            !(length > 0.0 && (0..n).map(gap).sum::<f64>().sqrt() <= allowed)
        });
        Ok(groups)
    }

    /// LAPACK's choice of phase for complex vectors.
    fn turn_largest_entries_real(&mut self) {
        let n = self.vectors.rows();
        for (j, _) in self.groups().into_iter().filter(|&(_, count)| count == 2) {
            let size = |&i: &usize| self.entry(i, j).norm_sqr();
            let Some(largest) = (0..n).rev().max_by(|a, b| size(a).total_cmp(&size(b))) else {
                return;
            };
            let phase = self.entry(largest, j).conj() / size(&largest).sqrt();
            for i in 0..n {
                let entry = self.entry(i, j) * phase;
                self.vectors[(i, j)] = entry.re;
                self.vectors[(i, j + 1)] = if i == largest { 0.0 } else { entry.im };
            }
        }
    }
}
