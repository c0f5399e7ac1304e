//! Where a run's bytes live: in a folder, or in memory that overflows into a temporary file.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::disk::Disk;
use crate::{Error, Result};

/// The most that is held in memory by a roomy store, or by one that can make no temporary file.
pub(super) const ROOMY_BYTES: usize = 128 << 20;

/// Files of fixed size, each named by a key that is its path inside the run folder.
#[derive(Debug)]
pub(super) enum Medium {
    Folder(PathBuf),
    Temporary(Mutex<Temporary>),
}

#[derive(Debug)]
pub(super) struct Temporary {
    memory_bytes: usize,
    held: usize,
    places: HashMap<String, Place>,
    spill: Option<Spill>,
}

/// A file with no name, so that it goes when the last place in it does, or however the process ends.
#[derive(Debug)]
struct Spill {
    disk: Arc<Disk>,
    len: u64,
}

/// Where the bytes of one key are.
#[derive(Clone, Debug)]
pub(super) enum Place {
    Memory(Arc<Mutex<Vec<u8>>>),
    Disk { disk: Arc<Disk>, start: u64 },
}

/// Locks data that every update leaves consistent, so that another thread's panic does no harm.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Medium {
    pub fn temporary(memory_bytes: usize) -> Self {
        Self::Temporary(Mutex::new(Temporary { memory_bytes, held: 0, places: HashMap::new(), spill: None }))
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(root) => Some(root),
            Self::Temporary(_) => None,
        }
    }

    /// Writes part of a file of `size` bytes, leaving the rest as it is. The first write is at offset 0.
    pub fn write_at(&self, key: &str, size: usize, offset: usize, bytes: &[u8]) -> Result<()> {
        let place = match self {
            Self::Temporary(temporary) => lock(temporary).place(key, size)?,
            Self::Folder(root) => {
                let path = root.join(key);
                let opened = File::options().write(true).create(true).truncate(false).open(&path);
                let file = opened.map_err(Error::at(&path))?;
                if offset == 0 && bytes.len() < size {
                    // Zarr readers refuse a short chunk. The padding is a hole, so it takes no space.
                    file.set_len(size as u64).map_err(Error::at(&path))?;
                }
                Place::file(file, path)
            }
        };
        place.write_at(offset, bytes)
    }

    pub fn open(&self, key: &str) -> Result<Place> {
        match self {
            Self::Temporary(temporary) => lock(temporary).places.get(key).cloned().ok_or_else(replaced),
            Self::Folder(root) => {
                let path = root.join(key);
                Ok(Place::file(File::open(&path).map_err(Error::at(&path))?, path))
            }
        }
    }

    /// Removes every file in a subfolder.
    pub fn remove(&self, subfolder: &str) -> Result<()> {
        match self {
            Self::Temporary(temporary) => lock(temporary).remove(subfolder),
            Self::Folder(root) => super::folder::remove(&root.join(subfolder))?,
        }
        Ok(())
    }
}

impl Temporary {
    fn place(&mut self, key: &str, size: usize) -> Result<Place> {
        if let Some(place) = self.places.get(key) {
            return Ok(place.clone());
        }
        let held = self.held + size;
        let place = match (held > self.memory_bytes).then(|| self.spill(size)) {
            Some(spilt) if spilt.is_ok() || held > ROOMY_BYTES => spilt?,
            _ => {
                self.held = held;
                Place::Memory(Arc::new(Mutex::new(Vec::with_capacity(size))))
            }
        };
        self.places.insert(key.to_owned(), place.clone());
        Ok(place)
    }

    fn spill(&mut self, size: usize) -> Result<Place> {
        let spill = self.spill.take().map_or_else(Spill::new, Ok)?;
        let Spill { disk, len } = self.spill.insert(spill);
        Ok(Place::Disk { disk: disk.clone(), start: std::mem::replace(len, *len + size as u64) })
    }

    fn remove(&mut self, subfolder: &str) {
        for (_, place) in self.places.extract_if(|key, _| Path::new(key).starts_with(subfolder)) {
            if let Place::Memory(file) = place {
                self.held = self.held.saturating_sub(lock(&file).capacity());
            }
        }
        // What follows gets a file of its own, which is freed with it and which no forked process shares.
        self.spill = None;
    }
}

impl Spill {
    fn new() -> Result<Self> {
        let folder = std::env::temp_dir();
        let file = tempfile::tempfile_in(&folder).map_err(Error::at(&folder))?;
        Ok(Self { disk: Arc::new(Disk::new(file, folder)), len: 0 })
    }
}

impl Place {
    fn file(file: File, path: PathBuf) -> Self {
        Self::Disk { disk: Arc::new(Disk::new(file, path)), start: 0 }
    }

    pub fn read_at(&self, offset: usize, into: &mut [u8]) -> Result<()> {
        match self {
            Self::Memory(file) => {
                into.copy_from_slice(lock(file).get(offset..offset + into.len()).ok_or_else(replaced)?);
                Ok(())
            }
            Self::Disk { disk, start } => disk.read_at(start + offset as u64, into),
        }
    }

    fn write_at(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Memory(file) => {
                let mut file = lock(file);
                file.truncate(offset);
                file.extend_from_slice(bytes);
                Ok(())
            }
            Self::Disk { disk, start } => disk.write_at(start + offset as u64, bytes),
        }
    }
}

fn replaced() -> Error {
    Error::Invalid("the draws were replaced while they were being read".into())
}
