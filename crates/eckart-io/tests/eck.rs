//! The `.eck` format: what it promises, and what it refuses.

use std::path::Path;

use eckart_io::eck::{self, Fault};
use eckart_io::picture::{Layout, Picture};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Ramps and an edge under noise; `noise` is its share of the whole range.
fn scene(layout: Layout, noise: f64, mut state: u64) -> Picture {
    let sample = |index: usize| {
        let (pixel, channel) = (index / layout.channels(), index % layout.channels());
        let (x, y) = (pixel % layout.width(), pixel / layout.width());
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let random = (state >> 40) as f64 / f64::from(1 << 24);
        let smooth = ((x * (channel + 1) + 2 * y + 90 * usize::from(x > y)) % 256) as f64 / 255.0;
        (f64::from(layout.peak()) * ((1.0 - noise) * smooth + noise * random)) as u16
    };
    Picture::new(layout, (0..layout.samples()).map(sample).collect()).unwrap()
}

fn small_file() -> Vec<u8> {
    let picture = scene(Layout::new(40, 24, 4, 8).unwrap(), 0.05, 1);
    eck::encode(&picture, 30.0).unwrap().bytes
}

/// The file with a checksum that fits whatever was done to it.
fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn assert_round_trip(picture: &Picture, target: f64) {
    let layout = picture.layout();
    let file = eck::encode(picture, target).unwrap();
    let decoded = eck::decode(&file.bytes).unwrap();
    assert_eq!(decoded.layout(), layout);
    let mut squared_error = 0.0;
    for (index, (&a, &b)) in picture.samples().iter().zip(decoded.samples()).enumerate() {
        if index % layout.channels() == layout.colours() {
            assert_eq!(a, b, "alpha is exact");
        }
        squared_error += f64::from(a.abs_diff(b)).powi(2);
    }
    let count = (layout.width() * layout.height() * layout.colours()) as f64;
    let psnr = 10.0 * (f64::from(layout.peak()).powi(2) * count / squared_error).log10();
    assert!(psnr >= target, "{psnr} dB for {target}");
    assert!(psnr == file.psnr || (psnr - file.psnr).abs() < 1e-9);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_picture_meets_any_psnr(
        width in 1..50_usize,
        height in 1..50_usize,
        channels in 1..=4_usize,
        bits in prop::sample::select(&[8, 16][..]),
        noise in prop::sample::select(&[0.0, 0.02, 1.0][..]),
        target in 1.0..160.0,
        seed: u64,
    ) {
        let layout = Layout::new(width, height, channels, bits).unwrap();
        assert_round_trip(&scene(layout, noise, seed), target);
    }

    #[test]
    fn changed_bytes_under_a_good_checksum_give_a_fault_or_a_whole_picture(
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let mut bytes = include_bytes!("fixtures/v1-rgba8.eck").to_vec();
        for (place, value) in changes {
            *place.get_mut(&mut bytes) = value;
        }
        if let Ok(picture) = eck::decode(&resealed(bytes)) {
            prop_assert_eq!(picture.samples().len(), picture.layout().samples());
        }
    }
}

#[test]
fn flat_pictures_come_back_exactly_at_a_high_psnr() {
    for (channels, bits, value) in [(1, 8, 0), (3, 8, 255), (4, 16, 65_535), (2, 16, 1)] {
        let layout = Layout::new(70, 90, channels, bits).unwrap();
        let picture = Picture::new(layout, vec![value; layout.samples()]).unwrap();
        assert_round_trip(&picture, 36.0);
        assert_round_trip(&picture, f64::INFINITY);
    }
}

#[test]
fn a_picture_that_is_searched_on_a_sample_meets_its_psnr_on_the_whole() {
    assert_round_trip(&scene(Layout::new(2100, 1700, 1, 8).unwrap(), 0.05, 2), 36.0);
}

#[test]
fn files_of_version_1_decode_to_the_same_pixels() {
    for name in ["v1-rgba8", "v1-grey16"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
        let expected = Picture::read(path.with_extension("png")).unwrap();
        assert_eq!(eck::read(path.with_extension("eck")).unwrap(), expected);
    }
}

#[test]
fn every_flipped_bit_and_every_cut_is_refused() {
    let bytes = small_file();
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(eck::decode(&flipped).is_err(), "bit {bit}");
    }
    for length in 4..bytes.len() {
        assert_eq!(eck::decode(&bytes[..length]), Err(Fault::Checksum));
    }
}

#[test]
fn a_header_that_lies_is_refused_though_its_checksum_fits() {
    let with = |offset: usize, fields: &[u32]| {
        let mut bytes = small_file();
        let fields = fields.iter().flat_map(|field| field.to_le_bytes());
        bytes.splice(offset..offset + fields.clone().count(), fields);
        eck::decode(&resealed(bytes)).unwrap_err()
    };
    assert!(matches!(with(7, &[u32::MAX, u32::MAX]), Fault::Header(_)));
    assert!(matches!(with(7, &[0, 24]), Fault::Header(_)));
    assert_eq!(with(7, &[16_384, 16_384]), Fault::Stream);
    assert_eq!(with(7, &[40, 8]), Fault::Stream);
    assert_eq!(with(19, &[u32::MAX]), Fault::Stream);
}

#[test]
fn foreign_and_newer_files_are_named_as_such() {
    assert_eq!(eck::decode(b""), Err(Fault::Foreign));
    assert_eq!(eck::decode(b"\x89PNG\r\n\x1a\n"), Err(Fault::Foreign));
    let mut newer = small_file();
    newer[4] = 2;
    assert_eq!(eck::decode(&resealed(newer)), Err(Fault::Version(2)));
}
