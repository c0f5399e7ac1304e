//! Bayesian inference for models in the BUGS language.
//!
//! A [`Model`] is a text bound to its data. A [`Session`] holds chains of it and advances them, as often as
//! wanted and under any monitors. Each recording is a [`Fit`]. A [`Control`] watches or cancels the work.
//!
//! ```
//! use kusari::{Control, Model, Sampling, Session, Settings, Source};
//!
//! let source = Source::new("coin.bug", "model { p ~ dbeta(1, 1); heads ~ dbin(p, 10) }");
//! let model = Model::new(source, kusari::data::parse_assignment("heads=7")?)?;
//! let mut session = Session::new(&model, &Settings { seed: Some(1), ..Settings::default() })?;
//! let fit = session.sample(&Sampling::default(), &Control::new())?;
//!
//! let summary = fit.summary()?;
//! assert!(summary.verdict.converged());
//! assert!((summary.scalars[0].mean - 8.0 / 12.0).abs() < 0.02);
//! # Ok::<(), kusari::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod after;
mod control;
mod density;
mod error;
mod fit;
mod gallery;
pub mod lesson;
mod mode;
mod model;
mod monitor;
pub mod plot;
mod portable;
mod recording;
mod schedule;
mod session;
mod settings;
mod stored;
mod table;
mod target;
mod walker;

pub use after::{Added, Compared, Comparison, LikelihoodOptions, PredictOptions, compare};
pub use control::{Control, Phase, Progress};
pub use density::Density;
pub use error::{Error, ErrorKind, Result};
pub use fit::Fit;
pub use gallery::Example;
pub use kusari_data::{self as data, Array, Dataset};
pub use kusari_draws::{self as draws, Destination, Summary, Verdict};
pub use kusari_mcmc::{Explanation, Options, Sampler, UpdateReport};
pub use kusari_syntax::{self as syntax, Diagnostic, Severity, Source};
pub use mode::{Estimate, Mode, ModeOptions, ModeStatus};
pub use model::{Model, check, read_source};
pub use monitor::split_monitors;
pub use session::{Penalty, Session, Tracked, Tracker};
pub use settings::{Sampling, Settings};
pub use table::{TableStyle, grouped};

/// The version of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Runs the examples of the guide as tests. Packaging moves the guide, and cargo says where to.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Guide;
