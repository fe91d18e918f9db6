//! Where a table's bytes come from: a file, which can be read again, or a pipe, which cannot.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use flate2::read::MultiGzDecoder;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

pub(crate) type Reader<'a> = Box<dyn Read + Send + 'a>;

/// A file or a pipe, read through gzip if need be.
pub(crate) struct Source {
    origin: Origin,
    gzipped: bool,
}

enum Origin {
    Path(PathBuf),
    /// An unnamed temporary copy.
    Spool(File),
    /// Taken by the first pass.
    Pipe(Mutex<Option<Pipe>>),
}

/// Remembers what previews have read, for the pass to read again.
struct Pipe {
    seen: Vec<u8>,
    rest: Reader<'static>,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.rest.read(buffer)?;
        self.seen.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}

/// Tells how far a pass has come through its file.
pub(crate) struct Gauge(Option<File>);

impl Gauge {
    pub(crate) fn fraction(&self) -> Option<f64> {
        let mut file = self.0.as_ref()?;
        let length = file.metadata().ok()?.len().max(1);
        Some(file.stream_position().ok()? as f64 / length as f64)
    }
}

impl Source {
    /// Opens `path`, where `-` is standard input.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let pipe = |rest: Reader<'static>| {
            let seen = Vec::new();
            Origin::Pipe(Mutex::new(Some(Pipe { seen, rest })))
        };
        let origin = if path == "-" {
            pipe(Box::new(io::stdin()))
        } else if path.metadata()?.is_file() {
            Origin::Path(path.to_owned())
        } else {
            pipe(Box::new(File::open(path)?))
        };
        let mut source = Self { origin, gzipped: false };
        source.gzipped = source.first_bytes(GZIP_MAGIC.len())? == GZIP_MAGIC;
        Ok(source)
    }

    pub(crate) fn first_bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.preview()?.take(count as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Reads from the start without using up a pipe.
    pub(crate) fn preview(&mut self) -> io::Result<Reader<'_>> {
        if !matches!(self.origin, Origin::Pipe(_)) {
            return Ok(self.pass()?.0);
        }
        let Origin::Pipe(pipe) = &mut self.origin else {
            return Err(used_up());
        };
        let pipe = pipe.get_mut().ok().and_then(Option::as_mut);
        let pipe = pipe.ok_or_else(used_up)?;
        let reader = Cursor::new(pipe.seen.clone()).chain(pipe);
        Ok(unzipped(reader, self.gzipped))
    }

    /// Reads from the start. A pipe allows that once, unless it was [kept](Self::keep).
    pub(crate) fn pass(&self) -> io::Result<(Reader<'static>, Gauge)> {
        let (reader, gauge) = self.raw()?;
        Ok((unzipped(reader, self.gzipped), gauge))
    }

    /// Copies a pipe to a temporary file, so that it can be read many times.
    pub(crate) fn keep(&mut self) -> io::Result<()> {
        if matches!(self.origin, Origin::Pipe(_)) {
            self.origin = Origin::Spool(spool(self.raw()?.0)?);
        }
        Ok(())
    }

    /// Makes the content a plain file, for the formats that seek.
    pub(crate) fn make_seekable(&mut self) -> io::Result<()> {
        if self.gzipped {
            self.origin = Origin::Spool(spool(self.pass()?.0)?);
            self.gzipped = false;
        }
        self.keep()
    }

    /// The file behind the source, at its start.
    pub(crate) fn file(&self) -> io::Result<File> {
        match &self.origin {
            Origin::Path(path) => File::open(path),
            Origin::Spool(spool) => {
                let mut file = spool.try_clone()?;
                file.rewind()?;
                Ok(file)
            }
            Origin::Pipe(_) => Err(used_up()),
        }
    }

    /// The most bytes that a pass can give, if that is known.
    pub(crate) fn most_bytes(&self) -> Option<u64> {
        /// The limit of the deflate format.
        const BEST_COMPRESSION: u64 = 1032;
        let length = self.file().ok()?.metadata().ok()?.len();
        Some(length.saturating_mul(if self.gzipped { BEST_COMPRESSION } else { 1 }))
    }

    fn raw(&self) -> io::Result<(Reader<'static>, Gauge)> {
        if let Origin::Pipe(pipe) = &self.origin {
            let pipe = pipe.lock().ok().and_then(|mut pipe| pipe.take());
            let Pipe { seen, rest } = pipe.ok_or_else(used_up)?;
            return Ok((Box::new(Cursor::new(seen).chain(rest)), Gauge(None)));
        }
        let file = self.file()?;
        let gauge = Gauge(file.try_clone().ok());
        Ok((Box::new(file), gauge))
    }
}

fn unzipped<'a>(reader: impl Read + Send + 'a, gzipped: bool) -> Reader<'a> {
    if gzipped { Box::new(MultiGzDecoder::new(reader)) } else { Box::new(reader) }
}

fn spool(mut reader: Reader<'_>) -> io::Result<File> {
    let mut file = tempfile::tempfile().map_err(|error| {
        io::Error::other(format!("cannot make a temporary copy (see TMPDIR): {error}"))
    })?;
    let mut writer = io::BufWriter::with_capacity(1 << 18, &mut file);
    io::copy(&mut reader, &mut writer)?;
    writer.flush()?;
    drop(writer);
    Ok(file)
}

fn used_up() -> io::Error {
    io::Error::other("a pipe can be read only once")
}
