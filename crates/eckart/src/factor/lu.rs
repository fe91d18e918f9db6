//! LU factorization with partial pivoting.

use std::marker::PhantomData;

use faer::dyn_stack::MemStack;
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::triangular_solve::solve_unit_lower_triangular_in_place;
use faer::prelude::{Reborrow, ReborrowMut};

use super::support::{cubed, scratch};
use super::{finished, read_right_side, triangular};
use crate::error::{Error, Input, Result};
use crate::kernel::{Update, accumulator, multiply_into, vector, widen, with_threads};
use crate::matrix::{Data, Matrix, Mut, Precision, Real, Ref, View};

/// `P A = L U` for a square matrix, with `L` unit lower triangular and `U` upper triangular.
///
/// ```
/// use eckart::{Matrix, linalg::Lu};
///
/// let lu = Lu::new(&Matrix::from_rows(&[[2.0, 1.0], [0.5, 1.5]]))?;
/// assert_eq!(lu.determinant(), 2.5);
/// assert_eq!(lu.solve(&Matrix::from_rows(&[[5.0], [2.5]]))?.as_slice(), [2.0, 1.0]);
/// # Ok::<(), eckart::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lu<T = f64> {
    factors: Factors,
    real: PhantomData<T>,
}

impl<T: Real> Lu<T> {
    /// Factors any square matrix. A singular one fails only in [`solve`](Self::solve) and
    /// [`inverse`](Self::inverse).
    pub fn new<'a>(a: impl Into<View<'a, T>>) -> Result<Self> {
        Ok(Self { factors: Factors::new(a.into().into())?, real: PhantomData })
    }

    /// The solution of `A x = b` for each column of `b`.
    pub fn solve<'a>(&self, b: impl Into<View<'a, T>>) -> Result<Matrix<T>> {
        self.factors.solve(b.into().into()).map(Matrix::narrow)
    }

    /// `A⁻¹`.
    pub fn inverse(&self) -> Result<Matrix<T>> {
        self.factors.inverse(T::PRECISION).map(Matrix::narrow)
    }

    /// The determinant. It overflows or underflows only if the true value does.
    pub fn determinant(&self) -> T {
        let (fraction, exponent) = self.factors.determinant();
        let power = |exponent: f64| vector::power_of_two(exponent.clamp(-1000.0, 1000.0));
        let half = f64::from(exponent as i32 / 2);
        T::from_f64(fraction * power(half) * power(exponent - half))
    }

    /// The sign of the determinant and the natural logarithm of its magnitude; `(0, −∞)` for zero.
    pub fn log_determinant(&self) -> (T, T) {
        let (fraction, exponent) = self.factors.determinant();
        let sign = if fraction == 0.0 { 0.0 } else { fraction.signum() };
        (T::from_f64(sign), T::from_f64(fraction.abs().ln() + exponent * std::f64::consts::LN_2))
    }
}

/// Up to this size, plain loops are done before a library routine has set itself up.
const SMALL: usize = 12;
/// A pivot no larger than this many roundings of the terms that cancelled in it is only noise.
const NOISE_ROUNDINGS: f64 = 2.0;
/// A matrix beyond this size, or below its inverse, is scaled before it is factored. Others are
/// left alone, because scaling could push their smallest entries to zero.
const EXTREME: f64 = 1e280;

#[derive(Clone, Debug)]
struct Factors {
    /// `L` below the diagonal and `U` on and above it, for `scale · A`.
    packed: Matrix,
    scale: f64,
    /// Row `i` of `L U` is row `rows[i]` of `A`.
    rows: Vec<usize>,
    swaps: usize,
}

impl Factors {
    fn new(a: Data) -> Result<Self> {
        a.check_square()?;
        let (n, mut packed) = (a.rows(), widen(a, Input::Matrix)?);
        let scale = match vector::max_abs(packed.as_slice()) {
            size if size > EXTREME => vector::normalizer(size / EXTREME),
            size if size < EXTREME.recip() => vector::normalizer(size),
            _ => 1.0,
        };
        vector::scale(packed.values_mut(), scale);
        let (rows, swaps) =
            if n <= SMALL { eliminate(&mut packed) } else { eliminate_in_blocks(&mut packed)? };
        // Everything after a pivot of zero is NaN; anything else that is not finite has overflowed.
        match (0..n).map(|j| packed[(j, j)]).find(|pivot| *pivot == 0.0 || !pivot.is_finite()) {
            Some(pivot) if pivot != 0.0 => Err(Error::Overflow("the elimination")),
            _ => Ok(Self { packed, scale, rows, swaps }),
        }
    }

    fn check_invertible(&self) -> Result<()> {
        let lu = &self.packed;
        let is_noise = |&j: &usize| {
            let (pivot, above) = (lu[(j, j)].abs(), &lu.col(j)[..j]);
            let noise = NOISE_ROUNDINGS * f64::EPSILON;
            // Multipliers are at most 1, which settles most columns without reading a row of L.
            pivot <= noise * j as f64 * vector::max_abs(above)
                && pivot <= noise * (0..j).map(|k| (lu[(j, k)] * above[k]).abs()).sum::<f64>()
        };
        (0..lu.rows()).find(is_noise).map_or(Ok(()), |column| Err(Error::Singular { column }))
    }

    fn solve(&self, b: Data) -> Result<Matrix> {
        let (precision, b) = (b.precision(), read_right_side(b, self.rows.len())?);
        self.check_invertible()?;
        // A large scale is applied only as far as it brings `b` to 1, or `L⁻¹ b` could overflow.
        let early = vector::normalizer(vector::max_abs(b.as_slice())).max(1.0).min(self.scale);
        let mut x = Matrix::from_fn(b.rows(), b.cols(), |i, j| b[(self.rows[i], j)] * early);
        solve_unit_lower(self.packed.mat(), x.mat_mut());
        triangular::solve(self.packed.mat(), x.mat_mut());
        vector::scale(x.values_mut(), self.scale / early);
        finished(x, precision, "the solution")
    }

    fn inverse(&self, precision: Precision) -> Result<Matrix> {
        self.check_invertible()?;
        let n = self.rows.len();
        let mut x = accumulator(n, n)?;
        (0..n).for_each(|j| x[(j, j)] = 1.0);
        invert_unit_lower(self.packed.mat(), x.mat_mut())?;
        triangular::solve(self.packed.mat(), x.mat_mut());
        x.move_columns(self.rows.clone());
        vector::scale(x.values_mut(), self.scale);
        finished(x, precision, "the inverse")
    }

    /// The determinant as `fraction · 2^exponent`.
    fn determinant(&self) -> (f64, f64) {
        let n = self.rows.len();
        let mut fraction = if self.swaps.is_multiple_of(2) { 1.0 } else { -1.0 };
        let mut exponent = -(n as f64) * vector::exponent(self.scale);
        for pivot in (0..n).map(|j| self.packed[(j, j)]) {
            if pivot == 0.0 {
                return (0.0, 0.0);
            }
            let (first, second) = (vector::normalizer(pivot), vector::normalizer(fraction));
            fraction = (pivot * first) * (fraction * second);
            exponent -= vector::exponent(first) + vector::exponent(second);
        }
        (fraction, exponent)
    }
}

/// Factors in place, and returns the order of the rows and the number of swaps.
fn eliminate_in_blocks(a: &mut Matrix) -> Result<(Vec<usize>, usize)> {
    let n = a.rows();
    let (mut rows, mut inverse) = (vec![0_usize; n], vec![0; n]);
    let swaps = with_threads(cubed(n) / 8.0, |par| {
        let defaults = Default::default();
        let mut memory = scratch(lu_in_place_scratch::<usize, f64>(n, n, par, defaults))?;
        let stack = MemStack::new(&mut memory);
        let (info, _) = lu_in_place(a.mat_mut(), &mut rows, &mut inverse, par, stack, defaults);
        Ok::<_, Error>(info.transposition_count)
    })?;
    Ok((rows, swaps))
}

/// Like [`eliminate_in_blocks`], without its set-up.
fn eliminate(a: &mut Matrix) -> (Vec<usize>, usize) {
    let n = a.rows();
    let (mut rows, mut swaps): (Vec<usize>, _) = ((0..n).collect(), 0);
    for j in 0..n {
        let size = |i: usize| a.col(j)[i].abs();
        let best = (j + 1..n).fold(j, |best, i| if size(i) > size(best) { i } else { best });
        if best != j {
            a.values_mut().chunks_exact_mut(n).for_each(|column| column.swap(j, best));
            rows.swap(j, best);
            swaps += 1;
        }
        let (column, later) = a.values_mut()[j * n..].split_at_mut(n);
        let (pivot, multipliers) = (column[j], &mut column[j + 1..]);
        multipliers.iter_mut().for_each(|entry| *entry /= pivot);
        for column in later.chunks_exact_mut(n) {
            let factor = -column[j];
            vector::add_scaled(&mut column[j + 1..], factor, multipliers);
        }
    }
    (rows, swaps)
}

/// `b ← L⁻¹ b`, reading only below the diagonal of `l`.
pub(super) fn solve_unit_lower(l: Ref, b: Mut) {
    let flops = (l.nrows() as f64).powi(2) * b.ncols() as f64;
    with_threads(flops, |par| solve_unit_lower_triangular_in_place(l, b, par));
}

/// [`solve_unit_lower`] for the identity, skipping the zeros above its diagonal.
fn invert_unit_lower(l: Ref, identity: Mut) -> Result<()> {
    const LEAF: usize = 48;
    if l.nrows() <= LEAF {
        solve_unit_lower(l, identity);
        return Ok(());
    }
    let half = l.nrows() / 2;
    let (l_top, _, l_corner, l_bottom) = l.split_at(half, half);
    let (mut top, _, mut corner, bottom) = identity.split_at_mut(half, half);
    invert_unit_lower(l_top, top.rb_mut())?;
    invert_unit_lower(l_bottom, bottom)?;
    multiply_into(corner.rb_mut(), Update::Subtract, l_corner, top.rb())?;
    solve_unit_lower(l_bottom, corner);
    Ok(())
}
