//! Images as plain samples, and the common files that hold them.

mod read;
mod write;

use std::fmt;

/// The most pixels in a picture: a third more than the largest camera sensors give.
const MAX_PIXELS: usize = 1 << 28;
/// The most pixels along one side.
const MAX_SIDE: usize = 1 << 20;

/// The size and kind of a picture. It is never empty and never past the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    width: usize,
    height: usize,
    channels: usize,
    bits: u8,
}

impl Layout {
    /// `channels` is 1 for grey, 2 for grey and alpha, 3 for RGB or 4 for RGBA; `bits` is 8 or 16.
    pub fn new(width: usize, height: usize, channels: usize, bits: u8) -> eckart::Result<Self> {
        let fault = if width == 0 || height == 0 {
            format!("an image of {width}×{height} pixels is empty")
        } else if width.max(height) > MAX_SIDE || width.saturating_mul(height) > MAX_PIXELS {
            format!(
                "an image of {width}×{height} pixels is past the limit of {MAX_PIXELS} pixels, \
                 {MAX_SIDE} along a side"
            )
        } else if !(1..=4).contains(&channels) || ![8, 16].contains(&bits) {
            format!("an image has 1 to 4 channels of 8 or 16 bits, not {channels} of {bits}")
        } else {
            return Ok(Self { width, height, channels, bits });
        };
        Err(eckart::Error::Shape(fault))
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Rows of pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Samples in a pixel, alpha included.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// Bits in a sample.
    pub fn bits(&self) -> u8 {
        self.bits
    }

    /// The channels that are not alpha: 1 or 3.
    pub fn colours(&self) -> usize {
        if self.channels < 3 { 1 } else { 3 }
    }

    /// Whether the last channel is opacity.
    pub fn has_alpha(&self) -> bool {
        self.channels > self.colours()
    }

    /// The greatest value of a sample.
    pub fn peak(&self) -> u16 {
        u16::MAX >> (16 - self.bits)
    }

    /// Samples in the picture.
    pub fn samples(&self) -> usize {
        self.width * self.height * self.channels
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height, bits) = (self.width, self.height, self.bits);
        let kind = if self.colours() == 1 { "grey" } else { "colour" };
        let alpha = if self.has_alpha() { " with alpha" } else { "" };
        write!(f, "{width} wide, {height} high, {bits}-bit {kind}{alpha}")
    }
}

/// An upright image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub(crate) layout: Layout,
    pub(crate) samples: Vec<u16>,
    /// The ICC profile that says which colours the samples mean; empty for sRGB.
    pub(crate) profile: Vec<u8>,
}

impl Picture {
    /// An sRGB picture from its samples: row after row from the top, a pixel's channels together.
    pub fn new(layout: Layout, samples: Vec<u16>) -> eckart::Result<Self> {
        let (count, peak) = (layout.samples(), layout.peak());
        if samples.len() != count || samples.iter().max() > Some(&peak) {
            let fault = format!("the image needs {count} samples between 0 and {peak}");
            return Err(eckart::Error::Shape(fault));
        }
        Ok(Self { layout, samples, profile: Vec::new() })
    }

    /// The size and kind.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The samples, in the order of [`new`](Self::new).
    pub fn samples(&self) -> &[u16] {
        &self.samples
    }
}

/// The peak signal-to-noise ratio in decibels, for an error in units of the peak.
pub fn psnr(mean_squared_error: f64) -> f64 {
    -10.0 * mean_squared_error.log10()
}

/// The inverse of [`psnr`].
pub fn mean_squared_error(psnr: f64) -> f64 {
    10f64.powf(-psnr / 10.0)
}
