//! Keeping chains' draws in a store, with checkpoints, until there are enough.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use kusari_draws::{
    ChainWriter, Decision, Kind, Layout, Metadata, Run, RunSpec, StoppingRule, Store, Variable, limits,
};

use crate::control::lock;
use crate::schedule::{Observer, advance};
use crate::stored::{Identity, Notes, Recipe, from_json, to_json};
use crate::walker::Walker;
use crate::{Control, Destination, Error, Fit, Phase, Result, Sampling, Summary};

/// How often a chain shows its draws to a watcher.
const SHARE_EVERY: Duration = Duration::from_millis(50);
/// A chain samples for at least this many times as long as its last checkpoint took.
const WORK_PER_CHECKPOINT: u32 = 20;

/// The chains that a new recording follows.
pub(crate) struct Subject {
    pub seed: u64,
    pub numbers: Vec<u32>,
    /// The iteration at which the warm-up ends.
    pub tuning: usize,
    pub layout: Layout,
    pub recipe: Option<Recipe>,
    pub model_name: String,
    pub attachments: BTreeMap<String, Vec<u8>>,
    /// Whether the seed alone gives their starts.
    pub from_seed: bool,
}

pub(crate) struct Recording {
    store: Mutex<Store>,
    tracks: Vec<Track>,
    notes: Notes,
    in_folder: bool,
}

/// Which iterations are kept.
#[derive(Clone, Copy)]
struct Cadence {
    /// Iterations before the first that counts towards a kept draw.
    start: u64,
    thin: u64,
    stored_warmup: usize,
}

impl Cadence {
    /// The iteration at which a chain has this many kept draws.
    fn end(self, draws: usize) -> u64 {
        self.start.saturating_add(self.thin.saturating_mul(draws as u64))
    }

    /// The iteration of a chain's next stored row.
    #[inline]
    fn next(self, writer: &ChainWriter) -> u64 {
        let counts = writer.counts();
        match self.stored_warmup.saturating_sub(counts.warmup) {
            0 => self.end(counts.draws + 1),
            left => self.start.saturating_sub(self.thin.saturating_mul(left as u64 - 1)),
        }
    }
}

/// One chain's part of a recording. The alignment keeps threads out of each other's cache lines.
#[repr(align(128))]
struct Track {
    writer: ChainWriter,
    cadence: Cadence,
    row: Vec<f64>,
    next: u64,
    /// Whether an iteration since the last kept draw diverged.
    diverged: bool,
    /// When it last saved itself, and how long that took.
    saved: (Instant, Duration),
    shared: Instant,
}

impl Track {
    fn checkpoint(&mut self, walker: &impl Walker) -> Result<()> {
        let mut state = walker.save();
        state.push(self.diverged.into());
        Ok(self.writer.checkpoint(&state)?)
    }

    /// The walker's part of the checkpoint that the track was reopened at, and the track's own.
    fn reopened(writer: &ChainWriter) -> Option<(&[u8], bool)> {
        let (&diverged, walker) = writer.resume_from()?.state.split_last()?;
        Some((walker, diverged != 0))
    }
}

struct Follower<'a> {
    track: &'a mut Track,
    store: &'a Mutex<Store>,
    control: &'a Control,
    checkpoint_every: Option<Duration>,
}

impl<W: Walker> Observer<W> for Follower<'_> {
    #[inline]
    fn swept(&mut self, walker: &mut W, iteration: u64, diverged: bool) -> Result<()> {
        let Track { writer, cadence, row, next, diverged: pending, .. } = &mut *self.track;
        let kept = iteration > cadence.start;
        *pending |= diverged && kept;
        if iteration == *next {
            walker.record(row);
            if kept {
                writer.push(row, &[f64::from(std::mem::take(pending))])?;
            } else {
                writer.push_warmup(row)?;
            }
            *next = cadence.next(writer);
        }
        Ok(())
    }

    fn paused(&mut self, walker: &W, now: Instant) -> Result<()> {
        let track = &mut *self.track;
        let (saved, cost) = track.saved;
        if self.checkpoint_every.is_some_and(|every| now - saved >= every.max(cost * WORK_PER_CHECKPOINT)) {
            track.checkpoint(walker)?;
            lock(self.store).publish()?;
            track.saved = (Instant::now(), now.elapsed());
        }
        if now - track.shared >= SHARE_EVERY && self.control.wants_draws() {
            track.writer.flush()?;
            self.control.share(lock(self.store).run());
            track.shared = Instant::now();
        }
        Ok(())
    }
}

impl Recording {
    pub fn create(subject: Subject, sampling: &Sampling, walkers: &[impl Walker]) -> Result<Self> {
        sampling.check()?;
        let now = walkers.iter().map(Walker::iteration).max().unwrap_or(0) as usize;
        let start = now.max(subject.tuning);
        let stored_warmup = if sampling.keep_warmup { (start - now) / sampling.thin } else { 0 };
        let posterior = match subject.recipe {
            Some(_) => subject.layout,
            // Each coordinate of a bare log density is a continuous unknown.
            None => Layout::new(
                subject.layout.variables().iter().map(|all| all.clone().with_moving(|_| true)).collect(),
            )?,
        };
        let identity =
            Identity { recipe: subject.recipe, monitors: sampling.monitors.clone(), stored_warmup };
        let (target, cap) = sampling.target_and_cap(posterior.width() * walkers.len());
        let notes = Notes {
            model_name: subject.model_name,
            target,
            cap,
            ess: sampling.ess,
            checkpoint_every: sampling.checkpoint_every,
            from_seed: subject.from_seed && now == 0,
            updates: Vec::new(),
        };
        let spec = RunSpec {
            metadata: Metadata {
                seed: subject.seed,
                chains: subject.numbers,
                thin: sampling.thin,
                warmup: start,
                settings: to_json(&identity),
                notes: to_json(&notes),
            },
            posterior,
            stats: Layout::new(vec![Variable::new("diverging", &[]).with_kind(Kind::Flag)])?,
            draws: notes.target,
            warmup_draws: stored_warmup,
            attachments: subject.attachments,
        };
        let in_folder = !matches!(sampling.destination, Destination::Temporary { .. });
        let mut recording = Self::assemble(Store::create(&sampling.destination, &spec)?, in_folder)?;
        if !notes.from_seed {
            recording.checkpoint(walkers)?;
        }
        Ok(recording)
    }

    pub fn reopen(folder: &Path) -> Result<Self> {
        Self::assemble(Store::append(folder)?, true)
    }

    pub fn copy(run: &Run, destination: &Destination) -> Result<Self> {
        let in_folder = !matches!(destination, Destination::Temporary { .. });
        Self::assemble(kusari_draws::join(std::slice::from_ref(run), destination)?, in_folder)
    }

    fn assemble((store, writers): (Store, Vec<ChainWriter>), in_folder: bool) -> Result<Self> {
        let run = store.run();
        let metadata = run.metadata();
        let Identity { stored_warmup, .. } = from_json(&metadata.settings)?;
        let cadence = Cadence { start: metadata.warmup as u64, thin: metadata.thin as u64, stored_warmup };
        let (width, now) = (run.posterior().layout().width(), Instant::now());
        let track = |writer| Track {
            next: cadence.next(&writer),
            diverged: Track::reopened(&writer).is_some_and(|(_, diverged)| diverged),
            row: vec![0.0; width],
            saved: (now, Duration::ZERO),
            shared: now,
            writer,
            cadence,
        };
        let tracks = writers.into_iter().map(track).collect();
        Ok(Self { store: Mutex::new(store), tracks, notes: from_json(&metadata.notes)?, in_folder })
    }

    pub fn run(&self) -> Run {
        lock(&self.store).run()
    }

    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// What each chain had saved when the folder was reopened.
    pub fn saved_states(&self) -> impl Iterator<Item = Option<&[u8]>> {
        self.tracks.iter().map(|track| Track::reopened(&track.writer).map(|(state, _)| state))
    }

    /// Whether each chain stands before its next stored row, and so can go on without a gap.
    pub fn follows(&self, walkers: &[impl Walker]) -> bool {
        self.tracks.iter().zip(walkers).all(|(track, walker)| walker.iteration() < track.next)
    }

    /// Heads for exactly this many draws a chain.
    pub fn aim(&mut self, draws: usize) -> Result<()> {
        let most = self.tracks.iter().map(|track| track.writer.counts().draws).max().unwrap_or(0);
        if draws < most.max(1) {
            let message =
                format!("a chain has {most} draws already, so the run cannot be extended to {draws}");
            return Err(Error::usage(message).help("give the number of draws a chain in all"));
        }
        limits::check_size(self.run().posterior().layout().width(), self.tracks.len(), draws)?;
        (self.notes.target, self.notes.cap) = (draws, None);
        self.save_notes()
    }

    /// Samples until the run is complete or cancelled. After an error, the recording cannot go on.
    pub fn finish(&mut self, walkers: &mut [impl Walker], threads: usize, control: &Control) -> Result<Fit> {
        let summary = self.sample(walkers, threads, control)?;
        self.notes.updates = walkers.iter().map(Walker::reports).collect();
        self.save_notes()?;
        lock(&self.store).publish()?;
        let run = self.run();
        control.share(run.clone());
        let short = run.posterior().per_chain() < self.notes.target;
        let interrupted = short || (self.notes.cap.is_some() && summary.is_none());
        Fit::new(run, threads, summary, interrupted)
    }

    /// Stores rows that each chain drew at some other time.
    pub fn fill(mut self, chains: &[&[f64]], threads: usize) -> Result<Fit> {
        for (Track { writer, row, .. }, rows) in self.tracks.iter_mut().zip(chains) {
            rows.chunks(row.len()).try_for_each(|row| writer.push(row, &[0.0]))?;
            writer.flush()?;
        }
        lock(&self.store).publish()?;
        Fit::new(self.run(), threads, None, false)
    }

    /// Returns the final summary if checking for convergence has computed it.
    fn sample(
        &mut self,
        walkers: &mut [impl Walker],
        threads: usize,
        control: &Control,
    ) -> Result<Option<Summary>> {
        loop {
            let until = self.tracks[0].cadence.end(self.notes.target);
            let (store, checkpoint_every) =
                (&self.store, self.in_folder.then_some(self.notes.checkpoint_every));
            let followers =
                self.tracks.iter_mut().map(|track| Follower { track, store, control, checkpoint_every });
            advance(walkers, followers, until, threads, control)?;
            self.checkpoint(walkers)?;
            let Some(max_draws) = self.notes.cap.filter(|_| !control.is_cancelled()) else { return Ok(None) };
            control.report(Phase::Checking, 0);
            match (StoppingRule { min_ess: self.notes.ess, max_draws }).check(&self.run(), threads)? {
                Decision::Stop(summary) => return Ok(Some(summary)),
                // Saved before any chain passes the old target, so a resumed run checks at the same lengths.
                Decision::Continue(draws) => self.notes.target = draws,
            }
            self.save_notes()?;
        }
    }

    fn checkpoint(&mut self, walkers: &[impl Walker]) -> Result<()> {
        self.tracks.iter_mut().zip(walkers).try_for_each(|(track, walker)| track.checkpoint(walker))
    }

    fn save_notes(&self) -> Result<()> {
        Ok(lock(&self.store).set_notes(to_json(&self.notes))?)
    }
}
