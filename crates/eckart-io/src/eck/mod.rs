//! The `.eck` image format: the truncated SVD of a picture's matrix of 8×8 tiles, quantised and
//! range-coded. `docs/eck-format.md` defines the bytes.
//!
//! Decoding uses integers alone, so it gives the same pixels on every machine. The encoder
//! measures its error through the same arithmetic, so the PSNR that it reports is exact.
//!
//! ```
//! use eckart_io::eck;
//! use eckart_io::picture::{Layout, Picture};
//!
//! let ramp = (0..64 * 64).map(|pixel| pixel % 64 + pixel / 64).collect();
//! let picture = Picture::new(Layout::new(64, 64, 1, 8)?, ramp)?;
//! let file = eck::encode(&picture, 40.0)?;
//! assert!(file.psnr >= 40.0 && file.bytes.len() < 200);
//! assert_eq!(eck::decode(&file.bytes)?.layout(), picture.layout());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod basis;
mod coder;
mod container;
mod decode;
mod encode;
mod search;
mod stream;
mod tiles;

pub use container::Fault;
pub use decode::{decode, read};
pub use encode::{Encoded, encode};
