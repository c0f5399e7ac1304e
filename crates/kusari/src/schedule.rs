//! Advancing chains on threads. The clock decides who runs when, and never what is drawn.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use kusari_expr::SpareThreads;

use crate::control::{lock, spawn};
use crate::walker::Walker;
use crate::{Control, Phase, Result};

/// Chains take turns of this length, so that all have draws whenever a run is stopped or looked at.
const TURN: Duration = Duration::from_millis(50);
/// The clock is read about this often, since reading it costs as much as a quick sweep.
const BATCH: Duration = Duration::from_millis(1);

/// Follows one chain.
pub(crate) trait Observer<W>: Send {
    /// Called after every iteration.
    fn swept(&mut self, walker: &mut W, iteration: u64, diverged: bool) -> Result<()>;

    /// Called about every millisecond, between iterations.
    fn paused(&mut self, walker: &W, now: Instant) -> Result<()>;
}

/// Keeps nothing.
impl<W> Observer<W> for () {
    fn swept(&mut self, _: &mut W, _: u64, _: bool) -> Result<()> {
        Ok(())
    }

    fn paused(&mut self, _: &W, _: Instant) -> Result<()> {
        Ok(())
    }
}

/// Advances every chain to iteration `until`, unless the work is cancelled or one of them fails.
pub(crate) fn advance<W: Walker, O: Observer<W>>(
    walkers: &mut [W],
    observers: impl IntoIterator<Item = O>,
    until: u64,
    threads: usize,
    control: &Control,
) -> Result<()> {
    let left = walkers.iter().map(|walker| until.saturating_sub(walker.iteration()));
    control.expect(left.fold(0, u64::saturating_add));
    let (threads, spare) = (threads.min(walkers.len()), (threads / walkers.len().max(1)).saturating_sub(1));
    let queue = Mutex::new(Some(walkers.iter_mut().zip(observers).collect::<VecDeque<_>>()));
    let work = || {
        let _lent = SpareThreads::lend(spare);
        let mut unfinished = None;
        loop {
            let next = lock(&queue).as_mut().and_then(|queue| {
                queue.extend(unfinished.take());
                queue.pop_front()
            });
            let Some((walker, mut observer)) = next.filter(|_| !control.is_cancelled()) else {
                return Ok(());
            };
            take_turn(walker, &mut observer, until, control).inspect_err(|_| *lock(&queue) = None)?;
            unfinished = (walker.iteration() < until).then_some((walker, observer));
        }
    };
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| spawn(scope, work)).collect();
        let own = work();
        let outcomes =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        outcomes.fold(own, Result::and)
    })
}

fn take_turn<W: Walker>(
    walker: &mut W,
    observer: &mut impl Observer<W>,
    until: u64,
    control: &Control,
) -> Result<()> {
    let began = Instant::now();
    let (mut iteration, mut batch, mut last) = (walker.iteration(), 1, began);
    while iteration < until && last - began < TURN && !control.is_cancelled() {
        let (first, end) = (iteration, until.min(iteration + batch));
        while iteration < end && !control.is_cancelled() {
            let diverged = walker.sweep()?;
            iteration += 1;
            observer.swept(walker, iteration, diverged)?;
        }
        let now = Instant::now();
        batch = if now - last < BATCH { 2 * batch } else { batch.div_ceil(2) };
        last = now;
        control.report(
            if walker.is_warming_up() { Phase::WarmingUp } else { Phase::Sampling },
            iteration - first,
        );
        observer.paused(walker, now)?;
    }
    Ok(())
}
