//! Self-contained HTML pages for a fitted PCA or regression.
//!
//! A page loads nothing, treats every name and label as text, and stays under 5 MB whatever the
//! size of the table.
//!
//! ```
//! use eckart_plot::report::{self, PcaReport, Sampler, Shade};
//!
//! let mut scores = Sampler::new();
//! scores.push([-1.4, 0.0], "first row", Shade::None);
//! scores.push([1.4, 0.0], "second row", Shade::None);
//! let page = report::pca(&PcaReport {
//!     title: "sizes.csv",
//!     facts: &[("Rows".into(), "2".into())],
//!     notes: &[],
//!     columns: &["width".into(), "height".into()],
//!     components: &[vec![0.8, 0.6]],
//!     explained_variance: &[3.92],
//!     explained_variance_ratio: &[1.0],
//!     scores: &scores,
//!     color_column: None,
//! });
//! assert!(page.contains("second row"));
//! ```

mod axis;
mod chart;
mod loadings;
mod page;
mod pca;
mod regression;
mod sample;
mod shades;
mod text;

pub use pca::{PcaReport, pca};
pub use regression::{RegressionReport, Term, regression};
pub use sample::{Sampler, Shade};
