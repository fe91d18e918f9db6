//! Writing a picture in a format that can hold all of it.

use std::io::Cursor;
use std::path::Path;

use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, png::PngEncoder};
use image::codecs::{tiff::TiffEncoder, webp::WebPEncoder};
use image::{ExtendedColorType as Kind, ImageEncoder, ImageError, ImageFormat, ImageResult};

use super::Picture;
use crate::{Error, Result, write_atomically};

/// High enough that JPEG's own loss is small beside that of any useful compression.
const JPEG_QUALITY: u8 = 95;

impl Picture {
    /// Whether `path` ends like the name of an ordinary image file.
    pub fn is_image_name(path: impl AsRef<Path>) -> bool {
        ImageFormat::from_path(path).is_ok()
    }

    /// Writes a PNG, TIFF, WebP, BMP or JPEG file, as the name says. All but JPEG are lossless.
    ///
    /// A format that cannot hold the picture's transparency, depth or colour profile is refused.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = Cursor::new(Vec::new());
        let encoded = match ImageFormat::from_path(&path) {
            Ok(ImageFormat::Png) => self.encode(PngEncoder::new(&mut file)),
            Ok(ImageFormat::Tiff) => self.encode(TiffEncoder::new(&mut file)),
            Ok(ImageFormat::WebP) => self.encode(WebPEncoder::new_lossless(&mut file)),
            // The encoder would accept grey with transparency, and drop the transparency.
            Ok(ImageFormat::Bmp) if self.layout.channels == 2 => {
                return Err(Error::invalid(&path, "this format cannot hold the image; use .png"));
            }
            Ok(ImageFormat::Bmp) => self.encode(BmpEncoder::new(&mut file)),
            Ok(ImageFormat::Jpeg) => {
                self.encode(JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY))
            }
            _ => {
                let advice = "end the name in .png, .tif, .webp, .bmp or .jpg to choose a format";
                return Err(Error::invalid(&path, advice));
            }
        };
        encoded.map_err(|error| {
            let message = format!("this format cannot hold the image; use .png ({error})");
            Error::invalid(&path, message)
        })?;
        write_atomically(&path, file.get_ref())
    }

    fn encode(&self, mut encoder: impl ImageEncoder) -> ImageResult<()> {
        if !self.profile.is_empty() {
            let kept = encoder.set_icc_profile(self.profile.clone());
            kept.map_err(ImageError::Unsupported)?;
        }
        let samples = self.samples.iter();
        let (kinds, bytes): (_, Vec<u8>) = match self.layout.bits {
            8 => (
                [Kind::L8, Kind::La8, Kind::Rgb8, Kind::Rgba8],
                samples.map(|&sample| sample as u8).collect(),
            ),
            _ => (
                [Kind::L16, Kind::La16, Kind::Rgb16, Kind::Rgba16],
                samples.flat_map(|sample| sample.to_ne_bytes()).collect(),
            ),
        };
        let (width, height) = (self.layout.width as u32, self.layout.height as u32);
        encoder.write_image(&bytes, width, height, kinds[self.layout.channels - 1])
    }
}
