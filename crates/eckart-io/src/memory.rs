//! Refusing, before it starts, a job that cannot fit in memory.

use std::sync::LazyLock;

use sysinfo::System;

/// No machine that runs Eckart has less, so smaller jobs need not ask the system.
const ALWAYS_FITS: u128 = 1 << 28;

/// `None` if the platform does not say.
static INSTALLED: LazyLock<Option<u128>> = LazyLock::new(|| {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    Some(container.unwrap_or(system.total_memory()).into()).filter(|&bytes| bytes > 0)
});

/// Checks that `bytes` fit in the memory of this machine or container.
///
/// The error is a sentence whose subject is `what`.
pub fn check_memory(what: impl std::fmt::Display, bytes: u128) -> Result<(), String> {
    let installed = || INSTALLED.unwrap_or(isize::MAX as u128);
    if bytes <= ALWAYS_FITS || bytes <= installed() {
        return Ok(());
    }
    let gigabytes = |bytes| bytes as f64 / 1e9;
    Err(format!(
        "{what} would take {:.1} GB, and this machine has {:.1} GB of memory",
        gigabytes(bytes),
        gigabytes(installed())
    ))
}
