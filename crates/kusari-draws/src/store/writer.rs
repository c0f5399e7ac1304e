//! Streaming rows into a store.

use std::sync::Arc;

use super::checkpoint::{self, Checkpoint, Counts};
use super::medium::{Medium, lock};
use super::table::Table;
use super::{Group, Shared};
use crate::{Error, Result, limits};

/// Buffered bytes for each variable, so that a write is worth its system calls.
const BUFFER_BYTES_PER_ARRAY: usize = 32 << 10;
/// Wide rows fill a buffer often, so theirs is larger.
const WIDE_BUFFER_BYTES: usize = 128 << 10;
const WIDE_BUFFER_ROWS: usize = 1024;
const MAX_BUFFER_BYTES: usize = 8 << 20;

/// Appends the rows of one chain to one group, through a buffer of bounded size.
#[derive(Debug)]
pub struct RowWriter {
    medium: Arc<Medium>,
    table: Arc<Table>,
    chain: usize,
    chains: usize,
    max_rows: usize,
    written: usize,
    buffered: usize,
    buffer_rows: usize,
    /// Whole rows. They are divided among the arrays only when written, which is quicker in bulk.
    buffer: Vec<f64>,
}

impl RowWriter {
    pub(super) fn new(
        medium: Arc<Medium>,
        table: Arc<Table>,
        chain: usize,
        chains: usize,
        written: usize,
    ) -> Self {
        let row_bytes = table.layout.width() * size_of::<f64>();
        let least = (WIDE_BUFFER_ROWS * row_bytes).min(WIDE_BUFFER_BYTES);
        let bytes = (table.arrays.len() * BUFFER_BYTES_PER_ARRAY).clamp(least, MAX_BUFFER_BYTES);
        let buffer_rows = (bytes / row_bytes.max(1)).max(1);
        let max_rows = limits::max_draws(table.layout.width(), chains);
        Self { medium, table, chain, chains, max_rows, written, buffered: 0, buffer_rows, buffer: Vec::new() }
    }

    /// Appends a row in the order of the group's layout. After an error, the row has not been added.
    pub fn push(&mut self, row: &[f64]) -> Result<()> {
        self.make_room(row)?;
        self.append(row);
        Ok(())
    }

    pub(super) fn rows(&self) -> usize {
        self.written + self.buffered
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        let (width, mut start, mut bytes) = (self.table.layout.width(), 0, Vec::new());
        for array in &self.table.arrays {
            array.encode(self.buffer.chunks_exact(width).map(|row| &row[start..][..array.width]), &mut bytes);
            array.write(&self.medium, self.chain, self.written, &bytes)?;
            start += array.width;
        }
        self.buffer.clear();
        self.written += std::mem::take(&mut self.buffered);
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, row: &[f64]) -> Result<()> {
        let width = self.table.layout.width();
        if row.len() != width {
            let group = self.table.group.name();
            return Err(Error::Invalid(format!("a row of {group} needs {width} values, not {}", row.len())));
        }
        if self.rows() >= self.max_rows {
            limits::check_size(width, self.chains, self.rows() + 1)?;
        }
        if self.buffered == self.buffer_rows { self.flush() } else { Ok(()) }
    }

    #[inline]
    fn append(&mut self, row: &[f64]) {
        if self.buffered == 0 {
            self.buffer.reserve_exact(self.buffer_rows * row.len());
        }
        self.buffer.extend_from_slice(row);
        self.buffered += 1;
    }
}

/// Takes one chain's draws, on that chain's own thread.
///
/// Only draws that a [`checkpoint`](Self::checkpoint) covers outlive the process.
#[derive(Debug)]
pub struct ChainWriter {
    pub(super) shared: Arc<Shared>,
    pub(super) number: u32,
    pub(super) resume: Option<Arc<Checkpoint>>,
    pub(super) posterior: RowWriter,
    pub(super) stats: RowWriter,
    pub(super) warmup: RowWriter,
}

impl ChainWriter {
    /// The chain's number, as in [`Metadata::chains`](crate::Metadata::chains).
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The checkpoint that a reopened chain must go on from. `None` means from the start.
    pub fn resume_from(&self) -> Option<&Checkpoint> {
        self.resume.as_deref()
    }

    /// The draws that the chain has so far.
    pub fn counts(&self) -> Counts {
        Counts { warmup: self.warmup.rows(), draws: self.posterior.rows() }
    }

    /// Appends a kept draw and its sampler statistics. After an error, neither has been added.
    #[inline]
    pub fn push(&mut self, draw: &[f64], stats: &[f64]) -> Result<()> {
        self.posterior.make_room(draw)?;
        self.stats.make_room(stats)?;
        self.posterior.append(draw);
        self.stats.append(stats);
        Ok(())
    }

    /// Appends a warm-up draw. The run must have been created with `warmup_draws` above zero.
    pub fn push_warmup(&mut self, draw: &[f64]) -> Result<()> {
        self.warmup.push(draw)
    }

    /// Lets [`Store::run`](crate::Store::run) see every draw so far.
    pub fn flush(&mut self) -> Result<()> {
        self.streams().try_for_each(|(_, rows)| rows.flush())?;
        lock(&self.shared.flushed)[self.posterior.chain] = self.counts();
        Ok(())
    }

    /// Flushes, then commits every draw so far together with `state`, the sampler's state after the last.
    /// If this fails or the process dies, the previous checkpoint still holds.
    pub fn checkpoint(&mut self, state: &[u8]) -> Result<()> {
        self.flush()?;
        // A summary usually follows, and can use the memory.
        self.streams().for_each(|(_, rows)| rows.buffer = Vec::new());
        if let Some(root) = self.shared.medium.folder() {
            checkpoint::save(root, self.number, self.counts(), state)?;
        }
        let checkpoint = Checkpoint { counts: self.counts(), state: state.to_vec() };
        lock(&self.shared.committed)[self.posterior.chain] = Some(Arc::new(checkpoint));
        Ok(())
    }

    pub(super) fn streams(&mut self) -> impl Iterator<Item = (Group, &mut RowWriter)> {
        Group::STREAMED.into_iter().zip([&mut self.posterior, &mut self.stats, &mut self.warmup])
    }
}
