//! The engine as a Rust program uses it.

mod exact;
mod passes;
mod pca;
mod regression;
mod support;
mod top_k;
