//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// A file that replaces its destination on [`commit`](Self::commit).
///
/// Dropping it instead leaves the destination as it was.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// The temporary file and what it replaces; `None` for a device or a pipe.
    rename: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Starts a file beside `path`, so that a destination that cannot be written fails early.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, rename) = open(path).map_err(|error| Error::io(path, error))?;
        Ok(Self {
            path: path.to_owned(),
            writer: BufWriter::new(file),
            rename,
        })
    }

    /// The destination.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts what was written in place of the destination.
    pub fn commit(mut self) -> Result<()> {
        let fail = |error| Error::io(&self.path, error);
        self.writer.flush().map_err(fail)?;
        if let Some((temporary, destination)) = self.rename {
            self.writer.get_ref().sync_all().map_err(fail)?;
            drop(self.writer);
            temporary
                .persist(destination)
                .map_err(|failure| fail(failure.error))?;
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes `bytes` to `path`, which keeps its old content if anything fails.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let mut file = AtomicFile::create(&path)?;
    file.write_all(bytes)
        .map_err(|error| Error::io(&path, error))?;
    file.commit()
}

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let existing = fs::metadata(path).ok();
    // A rename would replace /dev/null or a named pipe itself.
    if existing.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    // Write through a symbolic link instead of replacing it.
    let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = destination.parent().unwrap_or(Path::new("."));
    let (file, temporary) = tempfile::Builder::new()
        .prefix(".eckart-")
        .make_in(folder, |name| File::create_new(name))?
        .into_parts();
    if let Some(old) = existing {
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some((temporary, destination))))
}
