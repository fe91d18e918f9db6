//! Delimited text: from bytes to chunks, from chunks to records, and which separator to use.

mod chunks;
mod records;
mod separator;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

pub(crate) use chunks::{CHUNK_BYTES, Chunk, Chunks, count_lines};
pub(crate) use records::Records;
pub(crate) use separator::infer_separator;

use super::ReadOptions;

/// As a separator, any run of spaces and tabs.
pub(crate) const WHITESPACE: u8 = b' ';

/// The text of `reader` as UTF-8, without a byte-order mark.
pub(crate) fn decoded<R: Read + Send>(
    reader: R,
    options: &ReadOptions,
) -> impl Read + Send + use<R> {
    DecodeReaderBytesBuilder::new()
        .encoding(options.encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
}
