//! The two floating-point types.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use super::{Data, Matrix, Values, View};

/// The floating-point type in which numbers are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Precision {
    /// `f32`.
    Single,
    /// `f64`.
    #[default]
    Double,
}

impl Precision {
    /// The distance from 1 to the next number of this type.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::Single => f64::from(f32::EPSILON),
            Self::Double => f64::EPSILON,
        }
    }

    /// The relative residual promised for singular triplets and eigenpairs.
    pub fn tolerance(self) -> f64 {
        match self {
            Self::Single => 1e-4,
            Self::Double => 1e-8,
        }
    }
}

/// A matrix of either type. Generic entry points pass through this and [`Data`] to code that is
/// not generic, so the heavy routines are compiled once, here, and not again by every caller.
pub enum Owned {
    F32(Matrix<f32>),
    F64(Matrix<f64>),
}

mod private {
    use super::{Data, Matrix, Owned, Values, View};

    pub trait Sealed: Sized {
        fn erase_view(view: View<'_, Self>) -> Data<'_>;
        fn erase_slice(values: &[Self]) -> Values<'_>;
        fn from_owned(matrix: Owned) -> Matrix<Self>;
    }
}

/// `f32` or `f64`.
pub trait Real:
    Copy + Debug + Default + PartialOrd + Send + Sync + private::Sealed + 'static
{
    /// Which of the two this is.
    const PRECISION: Precision;
    /// Widens exactly.
    fn to_f64(self) -> f64;
    /// Rounds to nearest.
    fn from_f64(value: f64) -> Self;
}

macro_rules! real {
    ($type:ty, $precision:ident, $same:ident, $other:ident) => {
        impl Real for $type {
            const PRECISION: Precision = Precision::$precision;
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }

        impl private::Sealed for $type {
            fn erase_view(view: View<'_, Self>) -> Data<'_> {
                Data::$same(view)
            }
            fn erase_slice(values: &[Self]) -> Values<'_> {
                Values::$same(values)
            }
            fn from_owned(matrix: Owned) -> Matrix<Self> {
                match matrix {
                    Owned::$same(matrix) => matrix,
                    Owned::$other(matrix) => matrix.cast(),
                }
            }
        }
    };
}

real!(f32, Single, F32, F64);
real!(f64, Double, F64, F32);

/// Rounds working values to the caller's type.
pub(crate) fn narrow<T: Real>(values: &[f64]) -> Vec<T> {
    values.iter().map(|&value| T::from_f64(value)).collect()
}

impl Matrix {
    /// Rounds a working matrix to the caller's type; free for `f64`.
    pub(crate) fn narrow<T: Real>(self) -> Matrix<T> {
        T::from_owned(Owned::F64(self))
    }
}
