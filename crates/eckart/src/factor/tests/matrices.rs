//! The generator of test matrices, after LAPACK's types.

use fastrand::Rng;

use crate::matrix::{Matrix, Precision};

/// Sides from 0 up, with those on either side of each block size and crossover.
pub(super) const SIDES: [usize; 14] = [0, 1, 2, 3, 5, 10, 12, 13, 31, 32, 33, 48, 49, 50];

/// Square shapes, each side against a few others, and shapes around the blocks of the passes.
pub(super) fn shapes() -> Vec<(usize, usize)> {
    let mut shapes: Vec<_> = SIDES.iter().map(|&n| (n, n)).collect();
    for (m, n) in
        SIDES.iter().flat_map(|&m| [0, 1, 3, 13, 33].map(|n| (m, n))).filter(|(m, n)| m != n)
    {
        shapes.extend([(m, n), (n, m)]);
    }
    shapes.extend([(383, 7), (384, 6), (385, 13), (193, 25), (7, 1537), (97, 97), (200, 61)]);
    shapes.sort_unstable();
    shapes.dedup();
    shapes
}

pub(super) struct Case {
    pub(super) name: String,
    pub(super) matrix: Matrix,
}

/// Every type of matrix at one shape, for a precision; symmetric ones if asked.
pub(super) fn cases(m: usize, n: usize, precision: Precision, symmetric: bool) -> Vec<Case> {
    let rng = &mut Rng::with_seed((1000 * m + n) as u64);
    let (p, epsilon) = (m.min(n), precision.epsilon());
    let along = |i: usize| i as f64 / (p.max(2) - 1) as f64;
    let spectra: [(&str, &dyn Fn(usize) -> f64); 5] = [
        ("even", &|i| 1.0 - along(i) * (1.0 - epsilon)),
        ("geometric", &|i| epsilon.powf(along(i))),
        ("mild", &|i| epsilon.powf(along(i) / 2.0)),
        ("clustered", &|i| if i == 0 { 1.0 } else { epsilon }),
        ("three-quarter rank", &|i| if 4 * i < 3 * p { 1.0 - along(i) / 2.0 } else { 0.0 }),
    ];
    let random = Matrix::random(m, n, rng);
    let entry =
        |i: usize, j: usize| if symmetric { random[(i.min(j), i.max(j))] } else { random[(i, j)] };
    let mut plain = vec![
        ("zero".to_string(), Matrix::from_fn(m, n, |_, _| 0.0)),
        ("ones".into(), Matrix::from_fn(m, n, |_, _| 1.0)),
        ("identity".into(), Matrix::from_fn(m, n, |i, j| f64::from(i == j))),
        ("random".into(), Matrix::from_fn(m, n, entry)),
    ];
    if !symmetric {
        plain.push((
            "triangular".into(),
            Matrix::from_fn(m, n, |i, j| f64::from(i <= j) * entry(i, j)),
        ));
    }
    for (name, value) in spectra {
        let signed = |i: usize| value(i) * entry(i, i).signum();
        let diagonal = Matrix::from_fn(m, n, |i, j| if i == j { signed(i) } else { 0.0 });
        plain.push((format!("mixed {name}"), mixed(&diagonal, symmetric, rng)));
        plain.push((format!("diagonal {name}"), diagonal));
    }
    let extreme: f64 = if precision == Precision::Single { 1e28 } else { 1e290 };
    let scaled = |(name, matrix): &(String, Matrix), scale: f64| Case {
        name: format!("{name} {m}×{n} times {scale:e} in {precision:?}"),
        matrix: Matrix::from_fn(m, n, |i, j| matrix[(i, j)] * scale),
    };
    [1.0, extreme, extreme.recip(), 1e-20]
        .iter()
        .flat_map(|&scale| plain.iter().map(move |case| scaled(case, scale)))
        .collect()
}

/// `P A Q` for products of random reflections; `Q = Pᵀ` if symmetric.
pub(super) fn mixed(a: &Matrix, symmetric: bool, rng: &mut Rng) -> Matrix {
    let mut a = a.clone();
    for _ in 0..3 {
        let left = Matrix::random(a.rows(), 1, rng).into_vec();
        let right =
            if symmetric { left.clone() } else { Matrix::random(a.cols(), 1, rng).into_vec() };
        a = reflected(&reflected(&a, &left).transposed(), &right).transposed();
    }
    if symmetric { Matrix::from_fn(a.rows(), a.cols(), |i, j| a[(i.min(j), i.max(j))]) } else { a }
}

fn reflected(a: &Matrix, v: &[f64]) -> Matrix {
    let dot = |x: &[f64]| x.iter().zip(v).map(|(x, v)| x * v).sum::<f64>();
    let factors: Vec<f64> = (0..a.cols()).map(|j| 2.0 * dot(&a.column(j)) / dot(v)).collect();
    Matrix::from_fn(a.rows(), a.cols(), |i, j| a[(i, j)] - factors[j] * v[i])
}
