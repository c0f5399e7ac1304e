//! The shape of a density: its scales, its curvature, and maps that make it look like a standard normal.

pub mod ellipsoid;
pub mod envelope;
pub mod estimate;
pub mod hessian;
mod low_rank;
pub mod metric;
pub mod probe;
mod sparsity;

/// Whether a gain in log density is more than the bulk of a normal allows, so that a chain had not reached it.
pub fn still_falling(gain: f64, dim: usize) -> bool {
    gain > 5.0 + 3.5 * (dim as f64).sqrt()
}
