//! Reading an image file whole: upright, at its own depth, with its transparency.

use std::error::Error as StdError;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use zune_jpeg::zune_core::{bytestream::ZCursor, options::DecoderOptions};

use super::{Layout, MAX_PIXELS, Picture};
use crate::{Error, Result};

/// Why the bytes are no picture; the caller adds the path.
type Fault = Box<dyn StdError>;

/// Enough of a file to recognise every format.
const SIGNATURE_BYTES: u64 = 32;
/// The largest picture at four 16-bit channels, and as much again for a decoder's own buffers.
const MAX_DECODER_BYTES: u64 = 16 * MAX_PIXELS as u64;
/// How the standard sRGB profile names itself. An image without a profile means the same.
const SRGB: &[u8] = b"sRGB IEC61966-2.1";
/// Where an ICC profile names the kind of samples that it describes.
const PROFILE_SPACE: std::ops::Range<usize> = 16..20;

impl Picture {
    /// Reads a PNG, JPEG, WebP, TIFF, GIF, BMP or PNM file, whatever its name.
    ///
    /// An EXIF orientation is applied. What a picture cannot hold, several frames or
    /// floating-point samples, is refused.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let failed = |error| Error::io(&path, error);
        let mut file = File::open(&path).map_err(failed)?;
        let mut bytes = Vec::new();
        let mut signature = file.by_ref().take(SIGNATURE_BYTES);
        signature.read_to_end(&mut bytes).map_err(failed)?;
        let format = image::guess_format(&bytes).ok();
        let format = format.filter(ImageFormat::reading_enabled).ok_or_else(|| {
            Error::invalid(&path, "not a PNG, JPEG, WebP, TIFF, GIF, BMP or PNM image")
        })?;
        file.read_to_end(&mut bytes).map_err(failed)?;
        decode(&bytes, format)
            .map_err(|fault| Error::invalid(&path, format!("cannot read the image: {fault}")))
    }
}

fn decode(bytes: &[u8], format: ImageFormat) -> Result<Picture, Fault> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODER_BYTES);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;

    let channels = decoder.color_type().channel_count();
    let bits = decoder.color_type().bytes_per_pixel() / channels * 8;
    if bits > 16 {
        return Err("its samples are floating-point; save it with 8 or 16 bits".into());
    }
    let layout =
        |(width, height)| Layout::new(width as usize, height as usize, channels.into(), bits);
    let stored = layout(decoder.dimensions())?;
    if has_several_frames(bytes, format)? {
        return Err("it has several frames or pages; save the one you want by itself".into());
    }
    if format == ImageFormat::Jpeg {
        check_jpeg_is_whole(bytes, stored)?;
    }

    let profile = decoder.icc_profile()?.filter(|icc| matters(icc, stored.colours()));
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let samples = match image.as_flat_samples_u16() {
        Some(deep) => deep.samples.to_vec(),
        None => image.as_bytes().iter().map(|&byte| byte.into()).collect(),
    };
    Ok(Picture {
        layout: layout((image.width(), image.height()))?,
        samples,
        profile: profile.unwrap_or_default(),
    })
}

fn has_several_frames(bytes: &[u8], format: ImageFormat) -> Result<bool, Fault> {
    let file = Cursor::new(bytes);
    Ok(match format {
        ImageFormat::Gif => GifDecoder::new(file)?.into_frames().nth(1).is_some(),
        ImageFormat::Png => PngDecoder::new(file)?.is_apng()?,
        ImageFormat::WebP => WebPDecoder::new(file)?.has_animation(),
        ImageFormat::Tiff => has_second_page(tiff::decoder::Decoder::new(file)?)?,
        _ => false,
    })
}

/// Scanners and editors add small copies of the first page, which are not pages of their own.
fn has_second_page(mut tiff: tiff::decoder::Decoder<Cursor<&[u8]>>) -> Result<bool, Fault> {
    const REDUCED_COPY: u32 = 1;
    while tiff.more_images() {
        tiff.next_image()?;
        let kind: Option<u32> = tiff.find_tag_unsigned(tiff::tags::Tag::NewSubfileType)?;
        if kind.unwrap_or(0) & REDUCED_COPY == 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `image` fills the rest of a cut-off JPEG with grey and says nothing. A file that does not end
/// in the closing marker may also just carry a trailer, so a strict decoding decides.
fn check_jpeg_is_whole(bytes: &[u8], layout: Layout) -> Result<(), Fault> {
    /// Every block of 64 pixels takes at least one bit.
    const MOST_PIXELS_PER_BYTE: usize = 8 * 64;
    if layout.width() * layout.height() / MOST_PIXELS_PER_BYTE > bytes.len() {
        return Err("the JPEG header promises more pixels than the file holds".into());
    }
    if bytes.ends_with(&[0xff, 0xd9]) {
        return Ok(());
    }
    let strict = DecoderOptions::default().set_strict_mode(true);
    let options = strict.set_max_width(usize::MAX).set_max_height(usize::MAX);
    match zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options).decode() {
        Ok(_) => Ok(()),
        Err(_) => Err("the JPEG file is cut short or damaged".into()),
    }
}

/// Whether `profile` changes what the decoded samples mean. One for CMYK no longer describes them.
fn matters(profile: &[u8], colours: usize) -> bool {
    let space: &[u8] = if colours == 1 { b"GRAY" } else { b"RGB " };
    profile.get(PROFILE_SPACE) == Some(space)
        && !profile.windows(SRGB.len()).any(|name| name == SRGB)
}
