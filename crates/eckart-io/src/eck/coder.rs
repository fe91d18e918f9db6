//! Binary decisions with adaptive odds, through a range coder.
//!
//! A [`Coder`] goes either way. Each call takes the value to write and returns the value that the
//! stream holds, so one piece of code describes the stream to both encoder and decoder.

use std::borrow::Borrow;
use std::num::NonZeroU32;

use constriction::backends::ReadWords;
use constriction::stream::model::{DecoderModel, EncoderModel, EntropyModel};
use constriction::stream::queue::{DefaultRangeEncoder, RangeDecoder};
use constriction::stream::{Decode, Encode};
use constriction::{Queue, UnwrapInfallible};

use super::Fault;

/// Probabilities are in units of 2⁻¹⁶.
const PRECISION: usize = 16;
const CERTAIN: u32 = 1 << PRECISION;
/// Odds settle to a running mean over about this many decisions.
const MEMORY: u32 = 128;
/// Magnitudes are below 2³⁰, so the sum or difference of two fits an `i32`.
const MAX_EXPONENT: usize = 29;

/// The learnt probability of a yes in one context.
#[derive(Clone, Copy, Debug)]
pub(super) struct Odds {
    /// Strictly between 0 and [`CERTAIN`].
    yes: u32,
    weight: u32,
}

impl Default for Odds {
    fn default() -> Self {
        let yes = CERTAIN / 2;
        Self { yes, weight: 2 }
    }
}

impl Odds {
    #[inline]
    fn learn(&mut self, bit: bool) {
        let distance = if bit { CERTAIN - self.yes } else { self.yes };
        let change = if self.weight < MEMORY {
            self.weight += 1;
            distance / self.weight
        } else {
            distance / MEMORY
        };
        self.yes = if bit { self.yes + change } else { self.yes - change };
    }

    /// Where the outcome's part of the range starts, and its length.
    #[inline]
    fn interval(&self, bit: bool) -> (u32, NonZeroU32) {
        let (start, length) = match bit {
            true => (0, self.yes),
            false => (self.yes, CERTAIN - self.yes),
        };
        (start, NonZeroU32::new(length).unwrap_or(NonZeroU32::MIN))
    }
}

impl EntropyModel<PRECISION> for Odds {
    type Symbol = bool;
    type Probability = u32;
}

impl EncoderModel<PRECISION> for Odds {
    #[inline]
    fn left_cumulative_and_probability(&self, bit: impl Borrow<bool>) -> Option<(u32, NonZeroU32)> {
        Some(self.interval(*bit.borrow()))
    }
}

impl DecoderModel<PRECISION> for Odds {
    #[inline]
    fn quantile_function(&self, quantile: u32) -> (bool, u32, NonZeroU32) {
        let bit = quantile < self.yes;
        let (start, length) = self.interval(bit);
        (bit, start, length)
    }
}

/// The odds of every decision in coding an integer in one context.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Integers {
    nonzero: Odds,
    longer: [Odds; MAX_EXPONENT],
    second_bit: [Odds; MAX_EXPONENT],
}

pub(super) trait Coder {
    /// Codes one decision at fixed odds. A decoder ignores `bit`, here and below.
    fn decide(&mut self, odds: Odds, bit: bool) -> Result<bool, Fault>;

    #[inline]
    fn bit(&mut self, odds: &mut Odds, bit: bool) -> Result<bool, Fault> {
        let bit = self.decide(*odds, bit)?;
        odds.learn(bit);
        Ok(bit)
    }

    /// An Elias gamma code of the magnitude, whose length and second bit are learnt, then the sign.
    #[inline]
    fn nonzero(&mut self, model: &mut Integers, value: i32) -> Result<i32, Fault> {
        let wanted = value.unsigned_abs();
        let mut exponent = 0;
        while exponent < MAX_EXPONENT
            && self.bit(&mut model.longer[exponent], wanted >> exponent > 1)?
        {
            exponent += 1;
        }
        let mut magnitude = 1;
        for place in (0..exponent).rev() {
            let bit = wanted >> place & 1 == 1;
            let bit = match magnitude {
                1 => self.bit(&mut model.second_bit[place], bit)?,
                _ => self.decide(Odds::default(), bit)?,
            };
            magnitude = 2 * magnitude + i32::from(bit);
        }
        let negative = self.decide(Odds::default(), value < 0)?;
        Ok(if negative { -magnitude } else { magnitude })
    }

    #[inline]
    fn integer(&mut self, model: &mut Integers, value: i32) -> Result<i32, Fault> {
        match self.bit(&mut model.nonzero, value != 0)? {
            true => self.nonzero(model, value),
            false => Ok(0),
        }
    }
}

#[derive(Default)]
pub(super) struct Encoder(DefaultRangeEncoder);

impl Encoder {
    pub(super) fn finish(self) -> Vec<u8> {
        let words = self.0.into_compressed().unwrap_infallible();
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}

impl Coder for Encoder {
    #[inline]
    fn decide(&mut self, odds: Odds, bit: bool) -> Result<bool, Fault> {
        let written = self.0.encode_symbol(bit, odds);
        written.map(|()| bit).map_err(|_| Fault::Stream)
    }
}

pub(super) struct Decoder<'a>(RangeDecoder<u32, u64, Words<'a>>);

impl<'a> Decoder<'a> {
    pub(super) fn new(stream: &'a [u8]) -> Result<Self, Fault> {
        let (words, []) = stream.as_chunks() else {
            return Err(Fault::Stream);
        };
        RangeDecoder::with_backend(Words { words, taken: 0 }).map(Self)
    }

    /// Fails if the stream holds more than was decoded.
    pub(super) fn finish(self) -> Result<(), Fault> {
        let exhausted = self.0.maybe_exhausted();
        exhausted.then_some(()).ok_or(Fault::Stream)
    }
}

impl Coder for Decoder<'_> {
    #[inline]
    fn decide(&mut self, odds: Odds, _: bool) -> Result<bool, Fault> {
        self.0.decode_symbol(odds).map_err(|_| Fault::Stream)
    }
}

/// A stream that ends. The library's own readers supply zeros for ever, which would let a header
/// promise any size of picture.
struct Words<'a> {
    words: &'a [[u8; 4]],
    taken: usize,
}

impl ReadWords<u32, Queue> for Words<'_> {
    type ReadError = Fault;

    fn read(&mut self) -> Result<Option<u32>, Fault> {
        // The decoder looks one word ahead.
        if self.taken > self.words.len() {
            return Err(Fault::Stream);
        }
        self.taken += 1;
        let word = self.words.get(self.taken - 1);
        Ok(word.map(|&word| u32::from_le_bytes(word)))
    }

    fn maybe_exhausted(&self) -> bool {
        self.taken >= self.words.len()
    }
}
