//! Parallel passes over blocks of rows, with all of the engine's SIMD and unsafe code.

#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "tiles index several arrays by one counter")]

mod affine;
mod apply;
mod block;
mod combine;
mod convert;
mod dots;
mod extended;
mod gram;
mod in_place;
mod integer_gram;
#[cfg(target_arch = "x86_64")]
mod integer_tiles;
mod lane;
mod memory;
mod moments;
mod narrow_map;
mod packed;
mod pass;
mod product;
mod progress;
mod residual;
mod scaling;
mod simd;
mod sparse_line;
mod sparse_moments;
mod sparse_operator;
mod sparse_product;
mod standardized;
mod sturm;
mod symmetric_product;
mod there_and_back;
mod threads;
pub(crate) mod vector;
mod view_operator;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use affine::affine_map;
pub(crate) use block::Block;
pub(crate) use extended::Extended;
pub(crate) use gram::{Gram, eliminate, starts_with_identity};
pub(crate) use integer_gram::IntegerGram;
pub(crate) use memory::{accumulator, allocate};
pub use moments::Moments;
pub(crate) use pass::Split;
pub use pass::map_parallel;
pub(crate) use product::{
    Update, faer_product, multiply, multiply_into, product_into, solve_right, upper_product,
};
pub(crate) use progress::checkpoint;
pub use progress::{Progress, watch};
pub(crate) use residual::Gradient;
pub(crate) use simd::vectorized;
pub(crate) use sparse_operator::SparseOperator;
pub(crate) use standardized::{Columns, READ_FLOPS, Standardized, widen};
pub(crate) use sturm::{Probe, Sturm};
pub(crate) use symmetric_product::symmetric_times;
pub(crate) use there_and_back::there_and_back;
pub(crate) use threads::with_threads;
pub use threads::{set_threads, threads};
pub(crate) use view_operator::ViewOperator;
