//! The distributions and functions of the BUGS language.
//!
//! Each is written once, as a formula over [`kusari_expr::Expr`]. The formula folds on constants and data, is
//! differentiated and vectorised like any other expression, and shows its algebra to whoever plans the updates.
//! Numerical code is kept for what has no formula: draws, quantiles and most tail probabilities.

mod condition;
mod distribution;
mod distributions;
mod function;
mod functions;
mod law;
mod mass;
pub mod matrix;
mod routine;
mod sampler;
mod scalar;
mod series;
mod support;
mod tensor;
mod univariate;
mod unsupported;

pub use condition::Condition;
pub use distribution::{About, Distribution, Kind as DistributionKind};
pub use distributions::{distribution, distributions};
pub use function::Function;
pub use functions::{function, functions, inverse_link, product_shape};
pub use law::{Bounds, Law};
pub use sampler::Sampler;
pub use support::Support;
pub use tensor::Tensor;
pub use unsupported::unsupported;
