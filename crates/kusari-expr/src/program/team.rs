//! Spare threads that share the rows of large stages. They change no result.

use std::cell::{OnceCell, RefCell};

use fearless_simd::Level;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::code::{CHUNK, Stage};
use super::frame::{Frame, Part, Scratch, Share};

#[derive(Default)]
struct Team {
    helpers: usize,
    /// Started by the first stage that is large enough; `None` if the system refused.
    pool: OnceCell<Option<ThreadPool>>,
}

thread_local! {
    static TEAM: RefCell<Team> = RefCell::default();
}

/// While this lives, the programs that its thread runs may use other threads.
#[must_use]
pub struct SpareThreads(Team);

impl SpareThreads {
    pub fn lend(helpers: usize) -> Self {
        Self(TEAM.replace(Team { helpers, pool: OnceCell::new() }))
    }
}

impl Drop for SpareThreads {
    fn drop(&mut self) {
        TEAM.set(std::mem::take(&mut self.0));
    }
}

/// # Safety
///
/// As for [`Frame::dispatch`].
#[inline(never)]
pub(super) unsafe fn run(
    frame: &mut Frame,
    level: Level,
    stage: &Stage,
    helpers: &mut Vec<(Scratch, Share)>,
) {
    TEAM.with_borrow(|team| {
        let start = || ThreadPoolBuilder::new().num_threads(team.helpers).build().ok();
        let Some(pool) = (team.helpers > 0).then(|| team.pool.get_or_init(start).as_ref()).flatten() else {
            return unsafe { frame.dispatch(level, stage, Part::Whole) };
        };
        let threads = stage.most_threads.min(team.helpers + 1);
        let start = |thread: usize| stage.rows.min(stage.rows.div_ceil(CHUNK) * thread / threads * CHUNK);
        helpers.resize_with(helpers.len().max(threads - 1), Default::default);
        let helpers = &mut helpers[..threads - 1];
        unsafe { frame.dispatch(level, stage, Part::Opening) };
        pool.in_place_scope(|scope| {
            for (thread, (scratch, share)) in (1..).zip(helpers.iter_mut()) {
                share.rows = start(thread)..start(thread + 1);
                share.set_aside.clear();
                let mut frame = frame.beside(scratch);
                scope.spawn(move |_| unsafe { frame.dispatch(level, stage, Part::Shared(share)) });
            }
            unsafe { frame.dispatch(level, stage, Part::Rows(0..start(1))) };
        });
        unsafe { frame.dispatch(level, stage, Part::Closing(helpers)) };
    });
}
