//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Result};

/// A file that replaces its destination on [`commit`](Self::commit).
///
/// Dropping it instead leaves the destination as it was.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    Replacement(BufWriter<AtomicWriteFile>),
    /// A rename would replace `/dev/null` or a named pipe itself.
    Device(BufWriter<File>),
}

impl AtomicFile {
    /// Starts a file beside `path`, so that a destination that cannot be written fails early.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let sink = if fs::metadata(&path).is_ok_and(|old| !old.is_file()) {
            let device = File::options().write(true).open(&path);
            device.map(BufWriter::new).map(Sink::Device)
        } else {
            // Write through a symbolic link instead of replacing it.
            let destination = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
            let file = AtomicWriteFile::open(destination);
            file.map(BufWriter::new).map(Sink::Replacement)
        };
        match sink {
            Ok(sink) => Ok(Self { path, sink }),
            Err(error) => Err(Error::io(path, error)),
        }
    }

    /// The destination.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `bytes` through to the disk, so that a full one is met before any file is replaced.
    pub fn fill(&mut self, bytes: &[u8]) -> Result<()> {
        let outcome = self.write_all(bytes).and_then(|()| self.flush());
        outcome.map_err(|error| Error::io(&self.path, error))
    }

    /// Puts what was written in place of the destination.
    pub fn commit(self) -> Result<()> {
        let outcome = match self.sink {
            Sink::Replacement(writer) => match writer.into_inner() {
                Ok(file) => file.commit(),
                Err(failure) => Err(failure.into_error()),
            },
            Sink::Device(mut writer) => writer.flush(),
        };
        outcome.map_err(|error| Error::io(self.path, error))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Replacement(writer) => writer,
            Sink::Device(writer) => writer,
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// Writes `bytes` to `path`, which keeps its old content if anything fails.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let mut file = AtomicFile::create(&path)?;
    file.fill(bytes)?;
    file.commit()
}
