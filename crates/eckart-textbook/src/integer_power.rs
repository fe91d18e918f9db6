//! Power iteration as one does it on paper: in whole numbers, cancelling common factors in place
//! of dividing by a length.

use crate::{Error, Matrix, Result, checks};

/// Up to 2⁵³ an `f64` holds every whole number.
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;

/// One multiplication.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct IntegerStep {
    /// A times the previous step's `reduced`.
    pub product: Vec<i64>,
    /// The product divided by the greatest common divisor of its entries.
    pub reduced: Vec<i64>,
}

/// The start and the next `steps` products, for a matrix of whole numbers.
///
/// ```
/// # use eckart_textbook::{Matrix, integer_power::integer_power_iteration};
/// let a = Matrix::from_rows(&[[18.0, 8.0], [8.0, 6.0]]);
/// let steps = integer_power_iteration(&a, &[1, 0], 2)?;
/// assert_eq!(steps[2].product, [194, 96]);
/// assert_eq!(steps[2].reduced, [97, 48]);
/// # Ok::<(), eckart_textbook::Error>(())
/// ```
pub fn integer_power_iteration(
    a: &Matrix,
    start: &[i64],
    steps: usize,
) -> Result<Vec<IntegerStep>> {
    checks::square(a)?;
    checks::vector_of_length("the start vector", &vec![0.0; start.len()], a.cols())?;
    checks::history_fits(steps, 2 * start.len())?;
    let rows: Vec<Vec<i64>> = (0..a.rows()).map(|i| whole(a.row(i))).collect::<Result<_>>()?;
    let mut history = vec![reduce(start.to_vec())];
    for step in 0..steps {
        let product: Option<_> = rows.iter().map(|row| dot(row, &history[step].reduced)).collect();
        history.push(reduce(product.ok_or_else(|| outgrown(step + 1))?));
    }
    Ok(history)
}

fn whole(row: &[f64]) -> Result<Vec<i64>> {
    match row.iter().find(|entry| entry.fract() != 0.0 || entry.abs() > LARGEST_EXACT) {
        Some(entry) => Err(Error::InvalidArgument(format!(
            "the matrix must hold whole numbers up to 2⁵³, but holds {entry}"
        ))),
        None => Ok(row.iter().map(|&entry| entry as i64).collect()),
    }
}

fn dot(a: &[i64], b: &[i64]) -> Option<i64> {
    a.iter().zip(b).try_fold(0i64, |sum, (a, b)| sum.checked_add(a.checked_mul(*b)?))
}

fn reduce(product: Vec<i64>) -> IntegerStep {
    let divisor = product.iter().fold(0, |divisor, entry| gcd(divisor, entry.unsigned_abs()));
    let divide = |&entry: &i64| (i128::from(entry) / i128::from(divisor.max(1))) as i64;
    IntegerStep { reduced: product.iter().map(divide).collect(), product }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn outgrown(step: usize) -> Error {
    Error::InvalidArgument(format!("the numbers outgrow 64 bits at step {step}; take fewer steps"))
}
