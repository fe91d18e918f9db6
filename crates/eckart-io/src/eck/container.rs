//! The frame around the coded stream: signature, version, header and checksum.

use crate::picture::Layout;

const SIGNATURE: [u8; 4] = *b"\x89ECK";
const VERSION: u8 = 1;
/// The bytes that say whether a file is worth reading further.
pub(super) const PREAMBLE_BYTES: usize = SIGNATURE.len() + 1;

/// Why some bytes cannot be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// They do not start with the signature.
    #[error("not an .eck file")]
    Foreign,
    /// They are of a version that this release does not know.
    #[error(
        "the file is in version {0} of the .eck format and this Eckart reads version {VERSION}; \
         it needs a newer Eckart, or it is damaged"
    )]
    Version(u8),
    /// They changed after they were written.
    #[error("the file is damaged or cut short: its checksum does not match")]
    Checksum,
    /// The header describes no picture within the limits.
    #[error("the header is wrong: {0}")]
    Header(String),
    /// The stream is not one picture of the header's size.
    #[error("the file is damaged: its data do not match its header")]
    Stream,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contents<'a> {
    pub(super) layout: Layout,
    /// The quantiser's step, in 256ths of a sample's unit.
    pub(super) step: u32,
    pub(super) profile: &'a [u8],
    pub(super) stream: &'a [u8],
}

impl<'a> Contents<'a> {
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let Self { layout, .. } = self;
        let mut bytes = SIGNATURE.to_vec();
        bytes.extend([VERSION, layout.channels() as u8, layout.bits()]);
        let [width, height] = [layout.width() as u32, layout.height() as u32];
        for field in [width, height, self.step, self.profile.len() as u32] {
            bytes.extend(field.to_le_bytes());
        }
        bytes.extend(self.profile);
        bytes.extend(self.stream);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, Fault> {
        check_preamble(bytes)?;
        let (checked, checksum) = bytes.split_last_chunk().ok_or(Fault::Checksum)?;
        if crc32fast::hash(checked) != u32::from_le_bytes(*checksum) {
            return Err(Fault::Checksum);
        }
        let (&[.., channels, bits], rest) =
            checked.split_first_chunk::<7>().ok_or(Fault::Stream)?;
        let (fields, rest) = rest.split_first_chunk::<16>().ok_or(Fault::Stream)?;
        let [width, height, step, profile_length] =
            [0, 1, 2, 3].map(|field| u32::from_le_bytes(fields.as_chunks().0[field]));
        let layout = Layout::new(width as usize, height as usize, channels.into(), bits)
            .map_err(|error| Fault::Header(error.to_string()))?;
        let (profile, stream) =
            rest.split_at_checked(profile_length as usize).ok_or(Fault::Stream)?;
        Ok(Self { layout, step, profile, stream })
    }
}

pub(super) fn check_preamble(bytes: &[u8]) -> Result<(), Fault> {
    match bytes.strip_prefix(&SIGNATURE) {
        Some([VERSION, ..]) => Ok(()),
        Some([version, ..]) => Err(Fault::Version(*version)),
        Some([]) => Err(Fault::Checksum),
        None => Err(Fault::Foreign),
    }
}
