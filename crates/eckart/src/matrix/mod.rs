//! The shapes that input and results take: dense, sparse and matrix-free.

mod data;
mod dense;
mod operator;
mod real;
mod rows;
mod sparse;
mod view;

pub use data::Data;
pub use dense::{Matrix, Order};
pub(crate) use dense::{column, column_mut, zeroed};
pub(crate) use operator::{Checked, Transposed};
pub use operator::{FnOperator, Operator, Source};
pub(crate) use real::{Owned, narrow};
pub use real::{Precision, Real};
pub(crate) use rows::Rounding;
pub use rows::Rows;
pub(crate) use sparse::{Indices, Regrouped, Values, with_arrays};
pub use sparse::{Sparse, SparseIndex};
pub use view::View;

/// The engine's working view.
pub(crate) type Ref<'a, T = f64> = faer::MatRef<'a, T>;
/// The engine's mutable working view.
pub(crate) type Mut<'a, T = f64> = faer::MatMut<'a, T>;
