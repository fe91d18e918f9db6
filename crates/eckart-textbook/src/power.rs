//! Power iteration: multiply by A, rescale, repeat.
//!
//! Each product multiplies the part of x along an eigenvector by its eigenvalue, so the part with
//! the largest |λ| takes over and the rest fades like |λ₂/λ₁|ᵏ.
//!
//! **Weakness.** A small gap between |λ₁| and |λ₂| makes it slow, and with no gap it never
//! settles. `eckart::TopK` uses the same products, but keeps all the iterates and combines them.

use crate::datasets::Normal;
use crate::vectors::{difference, direction, inner, length, plus_multiple};
use crate::{Error, Matrix, Result, checks};

/// Two iterates this close are the same direction, up to the rounding of two products.
const SAME_DIRECTION: f64 = 1e-14;

/// An iterate that comes back every second step, with a residual above this share of ‖Ax‖, is
/// swinging between two directions and not resting on one.
const SWINGING: f64 = 1e-6;

/// When to stop.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stopping {
    /// Stop once ‖Ax − λx‖ is at most this share of the size of A.
    pub tolerance: f64,
    /// Give up after this many steps.
    pub max_iterations: usize,
}

impl Default for Stopping {
    /// A tolerance of 1e-12, and enough steps for |λ₂/λ₁| up to 0.9999.
    fn default() -> Self {
        Self { tolerance: 1e-12, max_iterations: 250_000 }
    }
}

/// One iterate, and how close it is to being an eigenvector.
#[derive(Debug, Clone, PartialEq)]
pub struct Iterate {
    /// The unit vector x.
    pub vector: Vec<f64>,
    /// The Rayleigh quotient λ = xᵀAx: the best guess at an eigenvalue that x offers.
    pub value: f64,
    /// ‖Ax − λx‖.
    pub residual: f64,
}

/// A run that converged.
#[derive(Debug, Clone, PartialEq)]
pub struct PowerIteration {
    /// The eigenvalue of largest magnitude.
    pub value: f64,
    /// Its unit eigenvector: the last iterate.
    pub vector: Vec<f64>,
    /// The number of steps taken.
    pub iterations: usize,
    /// Every iterate, from the start vector on.
    pub history: Vec<Iterate>,
}

/// The eigenpair of largest magnitude. The size of A in the stopping rule is its Frobenius norm.
///
/// A start with no part along that eigenvector finds another one; see [`random_start`].
///
/// ```
/// # use eckart_textbook::{Matrix, power::{Stopping, power_iteration}};
/// let a = Matrix::diagonal(&[1.0, 0.5, 0.1]);
/// let run = power_iteration(&a, &[1.0, 1.0, 1.0], Stopping::default())?;
/// assert_eq!((run.value, run.iterations), (1.0, 39));
/// # Ok::<(), eckart_textbook::Error>(())
/// ```
pub fn power_iteration(a: &Matrix, start: &[f64], stopping: Stopping) -> Result<PowerIteration> {
    checks::square(a)?;
    checks::vector_of_length("the start vector", start, a.cols())?;
    with_history(|x| Ok(a.apply(x)), start, a.length(), stopping)
}

/// Power iteration on a matrix that exists only as a function from x to Ax. The size of A in the
/// stopping rule is ‖Ax‖. An error from `apply` ends the run and is passed on.
pub fn power_iteration_on<E: From<Error>>(
    mut apply: impl FnMut(&[f64]) -> std::result::Result<Vec<f64>, E>,
    start: &[f64],
    stopping: Stopping,
) -> std::result::Result<PowerIteration, E> {
    checks::vector("the start vector", start)?;
    let checked = |x: &[f64]| {
        let product = apply(x)?;
        checks::vector_of_length("the product A x", &product, x.len())?;
        Ok(product)
    };
    with_history(checked, start, 0.0, stopping)
}

/// The start and the next `steps` iterates, whether they converge or not. It ends early only if
/// A sends an iterate to zero.
pub fn power_steps(a: &Matrix, start: &[f64], steps: usize) -> Result<Vec<Iterate>> {
    checks::square(a)?;
    checks::vector_of_length("the start vector", start, a.cols())?;
    checks::history_fits(steps, start.len())?;
    let mut x = direction("the start vector", start)?;
    let mut history = Vec::new();
    loop {
        let product = a.apply(&x);
        history.push(Iterate::new(x, &product));
        if history.len() > steps || length(&product) == 0.0 {
            return Ok(history);
        }
        x = direction("A x", &product)?;
    }
}

/// A seeded random vector, which has some part along every eigenvector.
pub fn random_start(length: usize, seed: u64) -> Vec<f64> {
    Normal::new(seed).vector(length)
}

impl Iterate {
    fn new(vector: Vec<f64>, product: &[f64]) -> Self {
        let value = inner(&vector, product);
        let residual = length(&plus_multiple(product, -value, &vector));
        Self { vector, value, residual }
    }
}

/// The iteration itself. It shows each iterate to `visit`, and returns the last.
pub(crate) fn converge<E: From<Error>>(
    mut apply: impl FnMut(&[f64]) -> std::result::Result<Vec<f64>, E>,
    start: &[f64],
    size: f64,
    Stopping { tolerance, max_iterations }: Stopping,
    mut visit: impl FnMut(&Iterate) -> Result<()>,
) -> std::result::Result<Iterate, E> {
    if !(tolerance > 0.0 && tolerance < 1.0) {
        let problem = format!("the tolerance must lie between 0 and 1, not {tolerance}");
        return Err(Error::InvalidArgument(problem).into());
    }
    let mut x = direction("the start vector", start)?;
    let mut previous = vec![0.0; x.len()];
    let mut residual = f64::INFINITY;
    for _ in 0..=max_iterations {
        let product = apply(&x)?;
        let stretch = length(&product);
        checks::in_range("the size of the matrix", &[size, stretch])?;
        let iterate = Iterate::new(x, &product);
        visit(&iterate)?;
        residual = iterate.residual;
        if residual <= tolerance * size.max(stretch) {
            return Ok(iterate);
        }
        x = direction("A x", &product)?;
        if residual > SWINGING * stretch && same_line(&x, &previous) {
            return Err(Error::EqualMagnitudes { size: stretch }.into());
        }
        previous = iterate.vector;
    }
    Err(Error::NoConvergence { iterations: max_iterations, residual }.into())
}

fn with_history<E: From<Error>>(
    apply: impl FnMut(&[f64]) -> std::result::Result<Vec<f64>, E>,
    start: &[f64],
    size: f64,
    stopping: Stopping,
) -> std::result::Result<PowerIteration, E> {
    let mut history = Vec::new();
    let Iterate { vector, value, .. } = converge(apply, start, size, stopping, |iterate| {
        history.push(iterate.clone());
        checks::history_fits(history.len(), start.len())
    })?;
    Ok(PowerIteration { value, vector, iterations: history.len() - 1, history })
}

/// Whether two unit vectors are equal or opposite.
fn same_line(a: &[f64], b: &[f64]) -> bool {
    length(&difference(a, b)).min(length(&plus_multiple(a, 1.0, b))) <= SAME_DIRECTION
}
