//! An open file that several threads read and write at any offset.

use std::fs::File;
use std::path::PathBuf;

use crate::{Error, Result};

#[derive(Debug)]
pub(super) struct Disk {
    #[cfg(unix)]
    file: File,
    /// Here a read or write goes through the file's one cursor.
    #[cfg(not(unix))]
    file: std::sync::Mutex<File>,
    /// What an error names.
    path: PathBuf,
}

#[cfg(unix)]
impl Disk {
    pub fn new(file: File, path: PathBuf) -> Self {
        Self { file, path }
    }

    pub fn read_at(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.file, into, offset).map_err(Error::at(&self.path))
    }

    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        std::os::unix::fs::FileExt::write_all_at(&self.file, bytes, offset).map_err(Error::at(&self.path))
    }
}

#[cfg(not(unix))]
impl Disk {
    pub fn new(file: File, path: PathBuf) -> Self {
        Self { file: file.into(), path }
    }

    pub fn read_at(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        self.at(offset, |file| std::io::Read::read_exact(file, into))
    }

    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.at(offset, |file| std::io::Write::write_all(file, bytes))
    }

    fn at(&self, offset: u64, work: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
        let mut file = super::medium::lock(&self.file);
        let sought = std::io::Seek::seek(&mut *file, std::io::SeekFrom::Start(offset));
        sought.and_then(|_| work(&mut file)).map_err(Error::at(&self.path))
    }
}
