//! Visiting the scalars of a group, a bounded slab of one variable at a time.

use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::store::MAX_GAP_BYTES;
use crate::{Draws, Error, Result, Variable};

/// Fresh memory costs page faults, and a narrow slab costs rereading; this many slabs balances the two.
const SLABS_PER_VARIABLE: usize = 4;
/// This much of a row repays the system call that reads it.
const WIDE_ENOUGH: usize = 128;
/// Threads share the memory of two such slabs, as far as this allows.
const NARROWEST: usize = 32;
const MIN_SLAB_VALUES: usize = 1 << 16;
const MAX_SLAB_VALUES: usize = 1 << 22;
/// Less work than this does not repay starting a thread.
const MIN_THREAD_VALUES: usize = 1 << 15;

/// Stored elements of one variable, in ascending order and near enough to be read together.
struct Slab {
    variable: usize,
    elements: Vec<usize>,
}

/// Covers some scalars, given in ascending order, where each has `len` values.
fn plan(draws: &Draws, len: usize, threads: usize, scalars: impl Iterator<Item = usize>) -> Vec<Slab> {
    let widest = (2 * WIDE_ENOUGH / threads.max(2)).max(NARROWEST);
    let (mut scalars, mut start, mut slabs) = (scalars.peekable(), 0, Vec::new());
    for (variable, width) in draws.layout().variables().iter().map(Variable::width).enumerate() {
        let own = std::iter::from_fn(|| scalars.next_if(|&scalar| scalar < start + width));
        let elements: Vec<usize> = own.map(|scalar| scalar - start).collect();
        let columns = elements.len().div_ceil(SLABS_PER_VARIABLE).min(widest);
        let step = (columns * len).clamp(MIN_SLAB_VALUES, MAX_SLAB_VALUES).div_ceil(len.max(1));
        let near = elements.chunk_by(|a, b| (b - a) * size_of::<f64>() <= MAX_GAP_BYTES);
        slabs.extend(
            near.flat_map(|near| near.chunks(step)).map(|part| Slab { variable, elements: part.into() }),
        );
        start += width;
    }
    slabs
}

/// Buffers that are reused from slab to slab.
#[derive(Default)]
struct Reader {
    values: Vec<f64>,
    scratch: Vec<u8>,
}

impl Reader {
    /// Each element of the slab, with its draws chain after chain.
    fn read<'a>(
        &'a mut self,
        draws: &Draws,
        slab: &'a Slab,
        chains: Range<usize>,
    ) -> Result<impl Iterator<Item = (usize, &'a mut [f64])> + use<'a>> {
        let (elements, len) = (slab.elements.iter().copied(), chains.len() * draws.per_chain());
        if self.values.len() < elements.len() * len {
            self.values = vec![0.0; elements.len() * len];
        }
        draws.read_columns(slab.variable, elements.clone(), chains, &mut self.values, &mut self.scratch)?;
        let mut rest = self.values.as_mut_slice();
        Ok(elements.map(move |stored| (stored, rest.split_off_mut(..len).unwrap_or_default())))
    }
}

impl Draws {
    /// Calls `visit` with the variable, the stored element and the draws, chain after chain, of each of some
    /// scalars. They are numbered from 0 in layout order, and must ascend.
    ///
    /// Draws are stored by rows, so this is far quicker than reading the scalars one by one.
    pub fn for_each_column<E: From<Error>>(
        &self,
        scalars: impl IntoIterator<Item = usize>,
        chains: Range<usize>,
        mut visit: impl FnMut(&Variable, usize, &[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let scalars: Vec<usize> = scalars.into_iter().collect();
        if !scalars.is_sorted()
            || scalars.last() >= Some(&self.layout().width())
            || chains.end > self.chains()
        {
            return Err(Error::Invalid("the run has no such scalars or chains, in that order".into()).into());
        }
        let mut reader = Reader::default();
        for slab in plan(self, chains.len() * self.per_chain(), 1, scalars.into_iter()) {
            let variable = &self.layout().variables()[slab.variable];
            reader
                .read(self, &slab, chains.clone())?
                .try_for_each(|(stored, x)| visit(variable, stored, x))?;
        }
        Ok(())
    }
}

/// Maps the first `wanted(variable)` scalars of each variable, in layout order whatever the thread count.
///
/// `visit` gets a thread's own state, the scalar, and its draws chain after chain, which it may overwrite.
pub(crate) fn map_scalars<State: Default, T: Send>(
    draws: &Draws,
    threads: usize,
    wanted: impl Fn(&Variable) -> usize,
    visit: impl Fn(&mut State, &Variable, usize, &mut [f64]) -> T + Sync,
) -> Result<Vec<T>> {
    let len = draws.chains() * draws.per_chain();
    let scalars = draws.layout().scalars().enumerate();
    let scalars = scalars.filter(|(_, (variable, stored))| *stored < wanted(variable));
    let slabs = plan(draws, len, threads, scalars.map(|(scalar, _)| scalar));
    let count: usize = slabs.iter().map(|slab| slab.elements.len()).sum();
    let threads = threads.min(slabs.len()).min(count * len / MIN_THREAD_VALUES);
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<(usize, Vec<T>)>> {
        let (mut state, mut reader, mut done) = (State::default(), Reader::default(), Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(slab) = slabs.get(index) else { return Ok(done) };
            let variable = &draws.layout().variables()[slab.variable];
            let scalars = reader.read(draws, slab, 0..draws.chains())?;
            done.push((index, scalars.map(|(stored, x)| visit(&mut state, variable, stored, x)).collect()));
        }
    };
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let mut done = work()?;
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        Ok::<_, Error>(done)
    })?;
    done.sort_unstable_by_key(|(index, _)| *index);
    Ok(done.into_iter().flat_map(|(_, results)| results).collect())
}
