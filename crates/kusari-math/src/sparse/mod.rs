//! Factorisation of a sparse precision matrix whose pattern is fixed and whose values keep changing.
//!
//! A [`Pattern`] does all the work that depends only on where the entries are. A [`Factor`] then computes
//! `Q = L D L'` without searching or allocating.
//!
//! ```
//! use kusari_math::sparse::{Factor, Pattern};
//!
//! let pattern = Pattern::analyse(2, &[(0, 1)]);
//! let mut values = vec![0.0; pattern.len()];
//! for (i, j, value) in [(0, 0, 2.0), (1, 1, 2.0), (0, 1, 1.0)] {
//!     values[pattern.position(i, j)] += value;
//! }
//! let mut factor = Factor::new(&pattern);
//! assert!(factor.factorise(&pattern, &values));
//! assert!((factor.ln_det() - 3f64.ln()).abs() < 1e-14);
//! ```
//!
//! Columns come in two kinds. *Thin* ones have a few entries and go first, each following a stored list of the
//! values it updates. The rest are gathered into dense *panels*, which go through the vector kernels.

mod elimination;
mod factor;
mod grams;
mod grouping;
mod lists;
mod ordering;
mod panel;
mod pattern;
mod thin;

pub use factor::Factor;
pub use grams::Makeup;
pub use pattern::Pattern;

/// Stands for no vertex.
const NONE: u32 = u32::MAX;
