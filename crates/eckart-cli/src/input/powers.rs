//! The powers of a number, each rounded once.

/// x, x², x³…
///
/// Plain repeated products round at every step, which costs a polynomial fit digits. Here the
/// running power carries its rounding error along, to about twice the precision.
pub(super) fn powers(x: f64) -> impl Iterator<Item = f64> {
    let times_x = move |&(high, low): &(f64, f64)| {
        let product = high * x;
        let error = high.mul_add(x, -product) + low * x;
        let rounded = product + error;
        Some((rounded, error - (rounded - product)))
    };
    std::iter::successors(Some((x, 0.0)), times_x).map(|(high, _)| high)
}

#[cfg(test)]
mod tests {
    use super::powers;

    #[test]
    fn each_power_is_the_nearest_double() {
        for base in 3..6000_u128 {
            let exact = (1..=10).map(|power| base.pow(power) as f64);
            assert!(powers(base as f64).take(10).eq(exact), "{base}");
        }
    }
}
