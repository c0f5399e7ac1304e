//! Reading one group of a run, by rows or by scalars, in bounded memory.

use std::ops::Range;
use std::sync::Arc;

use super::array::{Picks, Target};
use super::run::Contents;
use super::table::Table;
use super::{Group, Metadata};
use crate::{Error, Layout, Result};

/// Values held at a time when reading rows.
const ROW_BLOCK_VALUES: usize = 1 << 18;

/// The draws of one group that every chain has finished. Chains and draws are indexed from 0.
#[derive(Clone, Debug)]
pub struct Draws {
    pub(super) contents: Arc<Contents>,
    pub(super) table: Arc<Table>,
    pub(super) picks: Picks,
}

impl Draws {
    /// The variables.
    pub fn layout(&self) -> &Layout {
        &self.table.layout
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.contents.chains(self.table.group)
    }

    /// The number of draws in each chain.
    pub fn per_chain(&self) -> usize {
        self.picks.count
    }

    /// The number, from 1, that a draw has in its stored chain, before any burn-in or thinning of a view.
    pub fn draw_number(&self, draw: usize) -> usize {
        self.picks.first + draw * self.picks.step + 1
    }

    /// The draws of one scalar such as `b[1,2]`, chain after chain, if the group has it.
    pub fn scalar(&self, name: &str) -> Result<Option<Vec<f64>>> {
        for (index, variable) in self.layout().variables().iter().enumerate() {
            let candidates = if name.starts_with(variable.name()) { variable.width() } else { 0 };
            if let Some(stored) = (0..candidates).find(|&stored| variable.scalar_name(stored) == name) {
                return self.columns(index, stored..stored + 1).map(Some);
            }
        }
        Ok(None)
    }

    /// Some stored elements of the layout's `variable`-th variable, as `[element][chain][draw]`.
    pub fn columns(&self, variable: usize, elements: Range<usize>) -> Result<Vec<f64>> {
        if self.layout().variables().get(variable).is_none_or(|variable| elements.end > variable.width()) {
            return Err(Error::Invalid(format!("variable {variable} has no elements {elements:?}")));
        }
        let mut values = vec![0.0; elements.len() * self.chains() * self.per_chain()];
        self.read_columns(variable, elements, 0..self.chains(), &mut values, &mut Vec::new())?;
        Ok(values)
    }

    /// Calls `visit` with the index and values of each draw of a chain, in order.
    pub fn for_each_row<E: From<Error>>(
        &self,
        chain: usize,
        mut visit: impl FnMut(usize, &[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        if chain >= self.chains() {
            return Err(Error::Invalid(format!("there is no chain at index {chain}")).into());
        }
        let width = self.layout().width();
        // Many small variables make many files, which are best opened seldom.
        let block_values = ROW_BLOCK_VALUES * self.table.arrays.len().div_ceil(256).clamp(1, 16);
        let block_rows = (block_values / width.max(1)).clamp(1, self.per_chain().max(1));
        let (mut values, mut scratch) = (vec![0.0; block_rows * width], Vec::new());
        for start in (0..self.per_chain()).step_by(block_rows) {
            let count = block_rows.min(self.per_chain() - start);
            let picks = Picks { first: self.draw_number(start) - 1, count, ..self.picks };
            let mut offset = 0;
            for array in &self.table.arrays {
                let target = Target { values: &mut values[offset..], draw_stride: width, element_stride: 1 };
                array.read(&self.contents.medium, (chain, picks), 0..array.width, target, &mut scratch)?;
                offset += array.width;
            }
            (0..count).try_for_each(|row| visit(start + row, &values[row * width..][..width]))?;
        }
        Ok(())
    }

    /// Fills `values` as `[element][chain][draw]`.
    pub(crate) fn read_columns(
        &self,
        variable: usize,
        elements: impl DoubleEndedIterator<Item = usize> + Clone,
        chains: Range<usize>,
        values: &mut [f64],
        scratch: &mut Vec<u8>,
    ) -> Result<()> {
        if self.per_chain() == 0 || values.is_empty() {
            return Ok(());
        }
        let element_stride = chains.len() * self.per_chain();
        chains.enumerate().try_for_each(|(place, chain)| {
            let target =
                Target { values: &mut values[place * self.per_chain()..], draw_stride: 1, element_stride };
            let array = &self.table.arrays[variable];
            array.read(&self.contents.medium, (chain, self.picks), elements.clone(), target, scratch)
        })
    }

    pub(crate) fn metadata(&self) -> &Metadata {
        &self.contents.manifest.metadata
    }

    /// The sampler's iteration at a draw, counted from 1 with warm-up included. Thinning keeps the last.
    pub(crate) fn iteration(&self, draw: usize) -> u128 {
        let Metadata { warmup, thin, .. } = *self.metadata();
        let before = if self.table.group == Group::WarmupPosterior { 0 } else { warmup };
        before as u128 + self.draw_number(draw) as u128 * thin as u128
    }
}
