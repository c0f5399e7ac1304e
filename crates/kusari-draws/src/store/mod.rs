//! Storing draws: in a run folder, or for the life of the process.

mod amend;
mod array;
mod checkpoint;
mod disk;
mod draws;
mod folder;
mod manifest;
mod medium;
mod merge;
mod pack;
mod run;
mod table;
mod writer;
mod zarr;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub(crate) use array::MAX_GAP_BYTES;
pub use checkpoint::{Checkpoint, Counts};
pub use draws::Draws;
pub use manifest::{FORMAT_VERSION, Group, Metadata};
use manifest::{FileEntry, GroupEntry, Manifest};
use medium::{Medium, lock};
pub use merge::{join, merge};
use run::Contents;
pub use run::Run;
use table::Table;
pub use writer::{ChainWriter, RowWriter};

use crate::{Error, Layout, Result, limits};

/// Where a new run is kept.
#[derive(Clone, Debug)]
pub enum Destination {
    /// In memory up to `memory_bytes`, and beyond that in a temporary file that goes with the run.
    Temporary {
        /// The most bytes of draws to hold in memory.
        memory_bytes: usize,
    },
    /// In a run folder, which must be new or empty.
    Folder(PathBuf),
    /// In a run folder, replacing any run there. A folder with files but no run is still refused.
    Replace(PathBuf),
}

impl Destination {
    /// Mostly in memory, for a host such as Python or R. It may keep hundreds of runs, and each one that
    /// overflows holds a file open.
    pub const ROOMY: Self = Self::Temporary { memory_bytes: medium::ROOMY_BYTES };
}

/// Little in memory, so that the model alone decides how much a process needs.
impl Default for Destination {
    fn default() -> Self {
        Self::Temporary { memory_bytes: 4 << 20 }
    }
}

/// What a new run will hold.
#[derive(Clone, Debug)]
pub struct RunSpec {
    /// How the run is made.
    pub metadata: Metadata,
    /// The monitored variables.
    pub posterior: Layout,
    /// The sampler's statistics, which may be empty.
    pub stats: Layout,
    /// The kept draws a chain that are expected. This sizes the files; a chain may write more or fewer.
    pub draws: usize,
    /// The warm-up draws a chain that are expected, or 0 to store none.
    pub warmup_draws: usize,
    /// Files to keep with the run, such as the model and the data, by plain file name.
    pub attachments: BTreeMap<String, Vec<u8>>,
}

impl RunSpec {
    /// A run with no statistics, stored warm-up or attachments.
    pub fn new(metadata: Metadata, posterior: Layout, draws: usize) -> Self {
        Self {
            metadata,
            posterior,
            stats: Layout::default(),
            draws,
            warmup_draws: 0,
            attachments: BTreeMap::new(),
        }
    }

    fn manifest(&self) -> Manifest {
        let warmup = if self.warmup_draws > 0 { self.posterior.clone() } else { Layout::default() };
        let groups = [
            (Group::Posterior, GroupEntry { draws: self.draws, variables: self.posterior.clone() }),
            (Group::SampleStats, GroupEntry { draws: self.draws, variables: self.stats.clone() }),
            (Group::WarmupPosterior, GroupEntry { draws: self.warmup_draws, variables: warmup }),
        ];
        let entry = |bytes: &[u8]| FileEntry { bytes: bytes.len(), checksum: folder::checksum(bytes) };
        let files = self.attachments.iter().map(|(name, bytes)| (name.clone(), entry(bytes))).collect();
        Manifest { format: FORMAT_VERSION, metadata: self.metadata.clone(), files, groups: groups.into() }
    }
}

/// What a store and its chains' writers have in common.
#[derive(Debug)]
struct Shared {
    medium: Arc<Medium>,
    flushed: Mutex<Vec<Counts>>,
    committed: Mutex<Vec<Option<Arc<Checkpoint>>>>,
    _lock: Option<File>,
}

/// A run that is open for writing. Its folder stays locked until the store and its writers are dropped.
#[derive(Debug)]
pub struct Store {
    shared: Arc<Shared>,
    contents: Arc<Contents>,
    publisher: zarr::Publisher,
}

impl Store {
    /// Starts a run, with a writer for each chain. Its size is checked before anything is made.
    pub fn create(destination: &Destination, spec: &RunSpec) -> Result<(Self, Vec<ChainWriter>)> {
        let manifest = spec.manifest();
        manifest.validate()?;
        let (medium, lock) = match destination {
            Destination::Temporary { memory_bytes } => (Medium::temporary(*memory_bytes), None),
            Destination::Folder(root) | Destination::Replace(root) => {
                let lock = folder::claim(root, matches!(destination, Destination::Replace(_)))?;
                (Medium::Folder(root.clone()), Some(lock))
            }
        };
        for (name, bytes) in &spec.attachments {
            medium.write_at(&folder::attachment_key(name), bytes.len(), 0, bytes)?;
        }
        let contents = Contents::new(medium, manifest);
        if let Some(root) = contents.medium.folder() {
            contents.tables.values().try_for_each(|table| table.make_dirs(root))?;
            contents.manifest.save(root)?;
        }
        Ok(Self::start(contents, lock, vec![None; spec.metadata.chains.len()]))
    }

    /// Reopens a run folder. Each writer goes on from its chain's [checkpoint](ChainWriter::resume_from).
    pub fn append(root: &Path) -> Result<(Self, Vec<ChainWriter>)> {
        // Checked first, so that no lock file is left in a folder that is not a run.
        Manifest::load(root)?;
        let lock = folder::lock(root)?;
        let (contents, checkpoints) = Contents::load(root)?;
        // Copying tools drop the empty folders of a run that has no draws yet.
        contents.tables.values().try_for_each(|table| table.make_dirs(root))?;
        Ok(Self::start(contents, Some(lock), checkpoints))
    }

    /// The draws that have been flushed so far, for reading while the chains go on.
    pub fn run(&self) -> Run {
        let mut run = self.committed();
        run.counts = lock(&self.shared.flushed).clone();
        run.writer = Arc::downgrade(&self.shared);
        run
    }

    /// Shows Zarr readers such as ArviZ the draws that all chains have checkpointed.
    /// Call it at the end, and now and then in a long run. [`Run::open`] does not depend on it.
    pub fn publish(&mut self) -> Result<()> {
        self.publisher.publish(&self.committed())
    }

    /// Replaces [`Metadata::notes`].
    pub fn set_notes(&mut self, notes: serde_json::Value) -> Result<()> {
        self.edit(|contents| contents.manifest.metadata.notes = notes)
    }

    /// Starts a group that is computed after sampling, with `draws` rows a chain, and removes any earlier
    /// one. [`Group::ObservedData`] takes one row in all.
    pub fn add_group(&mut self, group: Group, layout: Layout, draws: usize) -> Result<GroupWriter<'_>> {
        let chains = self.contents.chains(group);
        if group.is_streamed() || (group == Group::ObservedData && draws != 1) {
            return Err(Error::Invalid(format!("cannot add {} with {draws} rows", group.name())));
        }
        limits::check_size(layout.width(), chains, draws)?;
        if self.contents.tables.contains_key(&group) {
            self.edit(|contents| {
                contents.manifest.groups.remove(&group);
                contents.tables.remove(&group);
            })?;
            self.publish()?;
        }
        let entry = GroupEntry { draws, variables: layout };
        let table = Arc::new(Table::new(group, &entry));
        let medium = &self.contents.medium;
        medium.remove(group.name())?;
        if let Some(root) = medium.folder() {
            table.make_dirs(root)?;
        }
        let chains = (0..chains)
            .map(|chain| RowWriter::new(medium.clone(), table.clone(), chain, chains, 0))
            .collect();
        Ok(GroupWriter { store: self, entry, table, chains })
    }

    fn committed(&self) -> Run {
        Run::new(self.contents.clone(), lock(&self.shared.committed).clone())
    }

    fn start(
        contents: Contents,
        lock: Option<File>,
        checkpoints: Vec<Option<Arc<Checkpoint>>>,
    ) -> (Self, Vec<ChainWriter>) {
        let counts = run::counts(&checkpoints);
        let shared = Arc::new(Shared {
            medium: contents.medium.clone(),
            flushed: Mutex::new(counts.clone()),
            committed: Mutex::new(checkpoints.clone()),
            _lock: lock,
        });
        let writer = |(chain, resume): (usize, _)| {
            let rows = |group, written| {
                RowWriter::new(
                    shared.medium.clone(),
                    contents.tables[&group].clone(),
                    chain,
                    counts.len(),
                    written,
                )
            };
            ChainWriter {
                shared: shared.clone(),
                number: contents.manifest.metadata.chains[chain],
                resume,
                posterior: rows(Group::Posterior, counts[chain].draws),
                stats: rows(Group::SampleStats, counts[chain].draws),
                warmup: rows(Group::WarmupPosterior, counts[chain].warmup),
            }
        };
        let writers = checkpoints.into_iter().enumerate().map(writer).collect();
        (Self { shared, contents: Arc::new(contents), publisher: zarr::Publisher::default() }, writers)
    }

    fn edit(&mut self, change: impl FnOnce(&mut Contents)) -> Result<()> {
        let mut contents = Contents::clone(&self.contents);
        change(&mut contents);
        if let Some(root) = contents.medium.folder() {
            contents.manifest.save(root)?;
        }
        self.contents = Arc::new(contents);
        Ok(())
    }
}

/// A group that is being added. It is no part of the run until [`commit`](Self::commit).
#[derive(Debug)]
#[must_use = "the group is lost unless it is committed"]
pub struct GroupWriter<'a> {
    store: &'a mut Store,
    entry: GroupEntry,
    table: Arc<Table>,
    chains: Vec<RowWriter>,
}

impl GroupWriter<'_> {
    /// A writer for each chain. They may go to different threads.
    pub fn chains(&mut self) -> &mut [RowWriter] {
        &mut self.chains
    }

    /// Makes the group part of the run and publishes it. Every chain must have all its rows.
    pub fn commit(mut self) -> Result<()> {
        let (group, draws) = (self.table.group, self.entry.draws);
        if let Some(rows) = self.chains.iter().map(RowWriter::rows).find(|&rows| rows != draws) {
            return Err(Error::Invalid(format!("a chain of {} has {rows} rows, not {draws}", group.name())));
        }
        self.chains.iter_mut().try_for_each(RowWriter::flush)?;
        self.store.edit(|contents| {
            contents.manifest.groups.insert(group, self.entry);
            contents.tables.insert(group, self.table);
        })?;
        self.store.publish()
    }
}
