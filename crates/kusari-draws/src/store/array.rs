//! One variable's draws as bytes. A chunk holds consecutive draws of one chain, each in column-major
//! order, so appending never touches the bytes of an earlier draw.

use super::Group;
use super::medium::Medium;
use crate::Result;

/// Bytes read at a time: few enough to be rearranged inside the cache.
const BLOCK_BYTES: usize = 64 << 10;
/// Rows read at a time however wide they are, so that the cache lines written are filled.
const MIN_BLOCK_ROWS: usize = 16;
/// Reading past this many unwanted bytes costs more than another system call.
pub(crate) const MAX_GAP_BYTES: usize = 4096;

/// A dimension of a stored array, after the chain and the draw.
#[derive(Debug)]
pub(super) struct Axis {
    pub name: String,
    /// The variable's dimension, or `None` for a plain list of its stored elements.
    pub dim: Option<usize>,
    pub len: usize,
    /// The positions along `dim` that are stored, unless all are.
    pub indices: Option<Vec<usize>>,
}

#[derive(Debug)]
pub(super) struct Array {
    pub group: Group,
    pub name: String,
    pub axes: Vec<Axis>,
    /// The cell of each stored element, unless they fill the row.
    pub slots: Option<Vec<usize>>,
    pub width: usize,
    pub cell_bytes: usize,
    pub row_bytes: usize,
    pub chunk_draws: usize,
}

/// Evenly spaced draws of a chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Picks {
    pub first: usize,
    pub step: usize,
    pub count: usize,
}

/// Where values that are read go: to `values[draw * draw_stride + element * element_stride]`.
pub(super) struct Target<'a> {
    pub values: &'a mut [f64],
    pub draw_stride: usize,
    pub element_stride: usize,
}

impl Array {
    pub fn chunk_bytes(&self) -> usize {
        self.chunk_draws * self.row_bytes
    }

    pub fn chunk_key(&self, chain: usize, chunk: usize) -> String {
        let place =
            if self.group == Group::ObservedData { String::new() } else { format!(".{chain}.{chunk}") };
        format!("{}/{}/c{place}{}", self.group.name(), self.name, ".0".repeat(self.axes.len()))
    }

    /// Replaces `bytes` with those of some draws.
    pub fn encode<'a>(&self, draws: impl ExactSizeIterator<Item = &'a [f64]>, bytes: &mut Vec<u8>) {
        bytes.resize(draws.len() * self.row_bytes, 0);
        match self.cell_bytes {
            8 => self.fill(draws, bytes.as_chunks_mut().0, f64::NAN.to_le_bytes(), f64::to_le_bytes),
            _ => self.fill(draws, bytes, 0, |flag| (flag != 0.0).into()),
        }
    }

    fn fill<'a, T: Copy>(
        &self,
        draws: impl Iterator<Item = &'a [f64]>,
        cells: &mut [T],
        gap: T,
        cell: impl Fn(f64) -> T,
    ) {
        let rows = cells.chunks_exact_mut(self.row_bytes / self.cell_bytes).zip(draws);
        match &self.slots {
            None if self.width == 1 => rows.for_each(|(row, values)| row[0] = cell(values[0])),
            None => rows.for_each(|(row, values)| {
                row.iter_mut().zip(values).for_each(|(out, &value)| *out = cell(value))
            }),
            Some(slots) => rows.for_each(|(row, values)| {
                row.fill(gap);
                slots.iter().zip(values).for_each(|(&slot, &value)| row[slot] = cell(value));
            }),
        }
    }

    /// Writes encoded draws, the first of which is draw number `draw` of the chain.
    pub fn write(&self, medium: &Medium, chain: usize, mut draw: usize, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let offset = draw % self.chunk_draws * self.row_bytes;
            let (now, later) = bytes.split_at(bytes.len().min(self.chunk_bytes() - offset));
            medium.write_at(
                &self.chunk_key(chain, draw / self.chunk_draws),
                self.chunk_bytes(),
                offset,
                now,
            )?;
            draw += now.len() / self.row_bytes;
            bytes = later;
        }
        Ok(())
    }

    /// Reads some stored elements, in ascending order, of some draws of a chain. `block` is scratch space.
    pub fn read(
        &self,
        medium: &Medium,
        (chain, picks): (usize, Picks),
        elements: impl DoubleEndedIterator<Item = usize> + Clone,
        mut target: Target<'_>,
        block: &mut Vec<u8>,
    ) -> Result<()> {
        let Some((first, last)) = elements.clone().next().zip(elements.clone().next_back()) else {
            return Ok(());
        };
        let skipped = self.slot(first) * self.cell_bytes;
        let span = (self.slot(last) + 1) * self.cell_bytes - skipped;
        let cells = elements.map(|element| self.slot(element) - self.slot(first));
        let file_pitch = picks.step * self.row_bytes;
        let row_by_row = file_pitch - span > MAX_GAP_BYTES;
        let pitch = if row_by_row { span } else { file_pitch };
        let block_rows = (BLOCK_BYTES / pitch).max(MIN_BLOCK_ROWS).min(picks.count);
        block.resize(block.len().max(block_rows * pitch), 0);

        let mut done = 0;
        while done < picks.count {
            let draw = picks.first + done * picks.step;
            let source = medium.open(&self.chunk_key(chain, draw / self.chunk_draws))?;
            let mut offset = draw % self.chunk_draws * self.row_bytes + skipped;
            let chunk_end =
                picks.count.min(done + (self.chunk_draws - draw % self.chunk_draws).div_ceil(picks.step));
            while done < chunk_end {
                let rows = block_rows.min(chunk_end - done);
                let block = &mut block[..(rows - 1) * pitch + span];
                let read_bytes = if row_by_row { span } else { block.len() };
                for (row, part) in block.chunks_mut(read_bytes).enumerate() {
                    source.read_at(offset + row * file_pitch, part)?;
                }
                self.decode(block, pitch, cells.clone(), done, &mut target);
                offset += rows * file_pitch;
                done += rows;
            }
        }
        Ok(())
    }

    fn decode(
        &self,
        block: &[u8],
        pitch: usize,
        cells: impl Iterator<Item = usize>,
        draw: usize,
        target: &mut Target<'_>,
    ) {
        for (column, cell) in cells.enumerate() {
            let values = &mut target.values[draw * target.draw_stride + column * target.element_stride..];
            let values = values.chunks_mut(target.draw_stride);
            if self.cell_bytes == 8 {
                let cells = block.as_chunks().0[cell..].chunks(pitch / 8);
                values.zip(cells).for_each(|(value, cell)| value[0] = f64::from_le_bytes(cell[0]));
            } else {
                values.zip(block[cell..].chunks(pitch)).for_each(|(value, cell)| value[0] = cell[0].into());
            }
        }
    }

    fn slot(&self, stored: usize) -> usize {
        self.slots.as_ref().map_or(stored, |slots| slots[stored])
    }
}
