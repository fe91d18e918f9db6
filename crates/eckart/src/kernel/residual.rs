//! Passes that measure how far coefficients are from solving a least-squares problem.

use faer::prelude::{Reborrow, ReborrowMut};

use super::product::{add_squares, product_fetching};
use super::{Block, Extended, Standardized, Update, extended, vector, vectorized};
use crate::error::Result;
use crate::matrix::{Matrix, Order, Ref, column};

/// Sums over the rows, for the weighted residuals `r` of each target.
pub(crate) struct Gradient {
    /// `Aᵀr`, features × targets.
    pub(crate) products: Matrix<Extended>,
    /// The sum of `r`.
    pub(crate) sums: Vec<Extended>,
    /// The sum of `r²`.
    pub(crate) squares: Vec<f64>,
}

impl Gradient {
    fn zeros(features: usize, targets: usize) -> Self {
        Self {
            products: Matrix::from_fn(features, targets, |_, _| Extended::default()),
            sums: vec![Extended::default(); targets],
            squares: vec![0.0; targets],
        }
    }

    fn add(&mut self, other: Self) {
        let terms = other.products.as_slice().iter().chain(&other.sums);
        let totals = self.products.values_mut().iter_mut().chain(&mut self.sums);
        totals.zip(terms).for_each(|(total, &term)| *total = *total + term);
        vector::add_scaled(&mut self.squares, 1.0, &other.squares);
    }
}

/// An extended-precision product and sum take about this many operations.
const EXTENDED_FLOPS: usize = 40;

impl Standardized<'_> {
    /// The gradient in working precision, for rows `[A B]` that are already centred.
    pub(crate) fn gradient(&self, coefficients: Ref) -> Result<Gradient> {
        let (features, targets) = coefficients.shape();
        let (split, order) = self.product_blocks(targets, 2);
        let (products, squares) = split.sum(
            || {
                let block = Block::new(split.block(), self.width(), order)?;
                let residuals = Block::new(split.block(), targets, Order::ColumnMajor)?;
                Ok(((block, residuals), (Matrix::zeros(features, targets)?, vec![0.0; targets])))
            },
            |(block, residuals), (products, squares), range| {
                let (mut block, mut r) = (block.rows(range.len()), residuals.rows(range.len()));
                let (first, second) = self.load(range, block.rb_mut(), 4 * targets).split(0.5);
                let (a, b) = block.rb().split_at_col(features);
                r.copy_from(b);
                product_fetching(r.rb_mut(), Update::Subtract, a, coefficients, first);
                product_fetching(products.mat_mut(), Update::Add, a.transpose(), r.rb(), second);
                add_squares(squares, r.rb());
                Ok(())
            },
            |(products, squares), (more_products, more_squares)| {
                vector::add_scaled(products.values_mut(), 1.0, more_products.as_slice());
                vector::add_scaled(squares, 1.0, &more_squares);
            },
        )?;
        let products = Matrix::from_fn(features, targets, |i, j| products[(i, j)].into());
        Ok(Gradient { products, sums: vec![Extended::default(); targets], squares })
    }

    /// The gradient in extended precision. The rows `[A B]` must be exact copies of the input: not
    /// shifted or weighted, and scaled only by powers of two.
    pub(crate) fn extended_gradient(
        &self,
        weights: Option<&[f64]>,
        coefficients: &Matrix<Extended>,
        intercepts: &[Extended],
    ) -> Result<Gradient> {
        let (features, targets) = (coefficients.rows(), coefficients.cols());
        let flops = (2 * EXTENDED_FLOPS * targets) as f64;
        let split = self.split(Order::ColumnMajor, flops, 16 * features * targets);
        split.sum(
            || {
                let block = Block::new(split.block(), self.width(), Order::ColumnMajor)?;
                Ok((block, Gradient::zeros(features, targets)))
            },
            |block, gradient, range| {
                let mut block = block.rows(range.len());
                let ones = vec![1.0; range.len()];
                let weights = weights.map_or(&ones[..], |weights| &weights[range.clone()]);
                self.fill(range, block.rb_mut());
                let (a, b) = block.rb().split_at_col(features);
                for target in 0..targets {
                    let mut r = Residuals::of(column(b, target));
                    r.subtract(&ones, intercepts[target]);
                    (0..features).for_each(|j| r.subtract(column(a, j), coefficients[(j, target)]));
                    gradient.squares[target] += r.weigh(weights);
                    gradient.sums[target] = gradient.sums[target] + r.dot(&ones);
                    for (j, product) in gradient.products.col_mut(target).iter_mut().enumerate() {
                        *product = *product + r.dot(column(a, j));
                    }
                }
                Ok(())
            },
            Gradient::add,
        )
    }
}

/// Extended numbers with their two parts apart, so that loops over them vectorize.
struct Residuals {
    high: Vec<f64>,
    low: Vec<f64>,
}

impl Residuals {
    fn of(targets: &[f64]) -> Self {
        Self { high: targets.to_vec(), low: vec![0.0; targets.len()] }
    }

    #[inline(always)]
    fn update(&mut self, x: &[f64], rule: impl Fn(Extended, f64) -> Extended) {
        vectorized(
            #[inline(always)]
            move || {
                for ((high, low), &x) in self.high.iter_mut().zip(&mut self.low).zip(x) {
                    Extended { high: *high, low: *low } =
                        rule(Extended { high: *high, low: *low }, x);
                }
            },
        );
    }

    fn subtract(&mut self, x: &[f64], factor: Extended) {
        self.update(x, move |r, x| r.add_product(x, -factor));
    }

    /// Multiplies by the weights, and returns the weighted sum of squares.
    fn weigh(&mut self, weights: &[f64]) -> f64 {
        self.update(weights, |r, _| r.normalized());
        let unweighted = self.high.clone();
        self.update(weights, |r, weight| r * weight);
        vector::dot(&unweighted, &self.high)
    }

    fn dot(&self, x: &[f64]) -> Extended {
        extended::dot(x, &self.high, &self.low)
    }
}
