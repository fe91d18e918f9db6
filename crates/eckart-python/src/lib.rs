//! `eckart._native`: the private module under the Python package, with one Rust module per area.

/// Defines a file's `register`, which adds the listed functions and classes to the module.
macro_rules! exports {
    ($($function:ident),* $(,)? $(; $($class:ty),*)?) => {
        pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_function(wrap_pyfunction!($function, module)?)?;)*
            $($(module.add_class::<$class>()?;)*)?
            Ok(())
        }
    };
}

mod accuracy;
mod array;
mod command;
mod error;
mod linalg;
mod narrow;
mod operator;
mod pca;
mod regression;
mod rows;
mod run;
mod saved;
mod stack;
mod summary;
mod textbook;
mod top_k;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    command::register(module)?;
    linalg::register(module)?;
    narrow::register(module)?;
    operator::register(module)?;
    pca::register(module)?;
    regression::register(module)?;
    run::register(module)?;
    saved::register(module)?;
    summary::register(module)?;
    textbook::register(module)?;
    top_k::register(module)?;
    Ok(())
}
