//! `eckart._textbook`: the readable routines, their experiments and their figures.

mod convert;
mod experiments;
mod spectra;
mod systems;

use pyo3::prelude::*;

const NAME: &str = "eckart._textbook";

/// These routines share names with the engine's, so they get a module of their own.
pub(crate) fn register(parent: &Bound<'_, PyModule>) -> PyResult<()> {
    let module = PyModule::new(parent.py(), NAME)?;
    systems::register(&module)?;
    spectra::register(&module)?;
    experiments::register(&module)?;
    parent.py().import("sys")?.getattr("modules")?.set_item(NAME, module)
}
