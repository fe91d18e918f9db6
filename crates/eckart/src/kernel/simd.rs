//! The choice of instruction set.

use std::sync::OnceLock;

use pulp::Arch;

/// The best instruction set of this processor. `ECKART_NO_AVX512` lets one machine test the kernels
/// of both widths.
#[inline]
pub(super) fn arch() -> Arch {
    static CHOSEN: OnceLock<Arch> = OnceLock::new();
    *CHOSEN.get_or_init(|| match Arch::new() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(simd) if std::env::var_os("ECKART_NO_AVX512").is_some() => Arch::V3(*simd),
        best => best,
    })
}

/// Runs `work` compiled for that instruction set. Whatever it calls must be inlined to share that.
#[inline(always)]
pub(crate) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    arch().dispatch(work)
}

/// An attribute may stand on a closure only where that is an argument.
#[inline(always)]
pub(super) fn inlined<F>(closure: F) -> F {
    closure
}
