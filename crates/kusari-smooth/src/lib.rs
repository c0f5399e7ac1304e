//! Samplers for a smooth log density on `R^d`, which know nothing of models.
//!
//! A [`Sampler`] picks one of these, from counted costs and its own chain's warm-up, never from the clock:
//!
//! | Target | Sampler |
//! |---|---|
//! | Few dimensions, and well matched by a mixture of t distributions | Independence proposals, with a slice move now and then |
//! | Close to normal under a fitted metric | HMC of a few steps, which follows the normal part exactly |
//! | Any other with a gradient | Multinomial NUTS |
//! | Any other | Slice sampling along whitened axes |
//!
//! The metric combines a sparse factor of the mean Hessian, a scale for each coordinate and a low-rank
//! correction, each where it pays. Trajectories halve their steps, reversibly, where the tuned one is unstable.

mod geometry;
mod hamiltonian;
mod independence;
mod mode;
mod sampler;
mod slice;
mod target;
mod walk;

pub use mode::{Mode, Stop, curvature, find_mode};
pub use sampler::{Method, Sampler, Settings, Step};
pub use target::{Cost, Target};
pub use walk::WalkTuner;
