//! The right singular vectors of a plane, as a file stores them and as a decoder rebuilds them.
//!
//! A vector is stored as rounded cosine coefficients, which are mostly zero for a photograph.
//! Rounding spoils orthogonality, so both sides restore it by Gram-Schmidt in fixed point.

use std::array;

use super::tiles::{AREA, SIDE, rounding_shift};

/// Vectors are in units of 2⁻³⁰, fine enough to rebuild 16-bit samples exactly.
pub(super) const BASIS_BITS: u32 = 30;
/// The greatest length of a stored vector; more would add digits that the basis cannot keep.
pub(super) const MAX_LENGTH: f64 = (1 << 26) as f64;

/// cos(kπ/16) / 2 for k = 0 to 8, in units of 2⁻³⁰.
const COSINES: [i64; 9] = [
    536_870_912,
    526_555_088,
    496_004_047,
    446_391_849,
    379_625_062,
    298_269_498,
    205_451_603,
    104_738_319,
    0,
];

/// A vector's cosine coefficients, at any scale; entry 8v + u has u half-waves across, v down.
pub(super) type Spectrum = [i32; AREA];

/// Entry `position` of the unit cosine wave of `frequency`: a row of the DCT-II matrix.
fn cosine(frequency: usize, position: usize) -> i64 {
    match (2 * position + 1) * frequency % 32 {
        0 => COSINES[4],
        k @ 1..=8 => COSINES[k],
        k @ 9..=16 => -COSINES[16 - k],
        k @ 17..=24 => -COSINES[k - 16],
        k => COSINES[32 - k],
    }
}

/// Pixel `pixel` of two-dimensional wave `wave`.
fn wave(wave: usize, pixel: usize) -> i64 {
    let product = cosine(wave / SIDE, pixel / SIDE) * cosine(wave % SIDE, pixel % SIDE);
    rounding_shift(product, BASIS_BITS)
}

/// The cosine coefficients of a tile-shaped vector.
pub(super) fn cosine_transform(vector: &[f64]) -> [f64; AREA] {
    array::from_fn(|index| {
        let terms = vector.iter().enumerate();
        let sum: f64 = terms.map(|(pixel, x)| x * wave(index, pixel) as f64).sum();
        sum / f64::from(1 << BASIS_BITS)
    })
}

/// Orthonormal tile-shaped vectors.
#[derive(Clone, Debug, Default)]
pub(super) struct Basis {
    pub(super) spectra: Vec<Spectrum>,
    pub(super) vectors: Vec<[i32; AREA]>,
}

impl Basis {
    /// Adds the part of `spectrum`'s vector that is new to the basis. Returns false, and adds
    /// nothing, if that part is too short to be normalised accurately.
    pub(super) fn push(&mut self, spectrum: Spectrum) -> bool {
        const SHORTEST: i128 = 1 << (BASIS_BITS - 4);
        let mut vector = [0; AREA];
        for (index, &amount) in spectrum.iter().enumerate().filter(|(_, a)| **a != 0) {
            for (pixel, entry) in vector.iter_mut().enumerate() {
                *entry += i128::from(amount) * i128::from(wave(index, pixel));
            }
        }
        let Some(mut vector) = normalised(vector, 1) else {
            return false;
        };
        for earlier in &self.vectors {
            let products = vector.iter().zip(earlier).map(|(&x, &y)| x * i128::from(y));
            let overlap: i128 = products.sum();
            for (entry, &y) in vector.iter_mut().zip(earlier) {
                *entry -= (overlap * i128::from(y)) >> (2 * BASIS_BITS);
            }
        }
        let Some(vector) = normalised(vector, SHORTEST) else {
            return false;
        };
        self.spectra.push(spectrum);
        self.vectors.push(vector.map(|entry| entry as i32));
        true
    }

    pub(super) fn rank(&self) -> usize {
        self.vectors.len()
    }
}

/// `vector` at length 2³⁰, unless it is shorter than `shortest`. Its own length is below 2⁶³·⁵.
fn normalised(vector: [i128; AREA], shortest: i128) -> Option<[i128; AREA]> {
    let squares = vector.iter().map(|entry| entry.unsigned_abs().pow(2));
    let length = squares.sum::<u128>().isqrt() as i128;
    (length >= shortest).then(|| vector.map(|entry| (entry << BASIS_BITS) / length))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn the_table_holds_the_cosines() {
        for (k, entry) in COSINES.into_iter().enumerate() {
            let exact = (k as f64 * PI / 16.0).cos() * f64::from(1 << 29);
            assert_eq!(entry, exact.round() as i64);
        }
    }

    #[test]
    fn the_largest_spectra_give_an_orthonormal_basis_and_no_more() {
        let largest = (1 << 30) - 1;
        let mut basis = Basis::default();
        for k in 0..AREA {
            assert!(basis.push(array::from_fn(|i| if i == k { -largest } else { largest })));
        }
        assert!(!basis.push([1; AREA]) && !basis.push([0; AREA]));
        for (i, a) in basis.vectors.iter().enumerate() {
            for (j, b) in basis.vectors.iter().enumerate() {
                let dot: f64 = a.iter().zip(b).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum();
                assert!((dot / 2f64.powi(60) - f64::from(i == j)).abs() < 1e-6);
            }
        }
    }
}
