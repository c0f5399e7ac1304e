//! Symbolic expressions over rows, their gradients and their vector interpreter.
//!
//! An [`Expr`] stands for one number per row of a plate, or for one number that all rows share. Building one
//! folds constants and data and simplifies, so a formula is written once and comes out specialised to its
//! arguments. [`gradient`] differentiates expressions into more expressions, and a [`Program`] evaluates any
//! set of them: scalars on a tape, rows in chunks on the CPU's widest vectors.

mod algebra;
mod arithmetic;
mod classes;
mod column;
mod gradient;
mod index;
mod node;
mod op;
mod program;
mod range;
mod real;
mod reduce;
mod routine;
mod rows;
mod simplify;
mod walk;

pub use algebra::{Affine, Product};
pub use classes::hoist_repeated_rows;
pub use column::Column;
pub use gradient::gradient;
pub use index::Index;
pub use node::{Expr, Key, Kind, Leaf, Plane};
pub use op::{Binary, Unary};
pub use program::{Machine, Output, Planes, Program, SpareThreads};
pub use range::Range;
pub use routine::Routine;
pub use rows::restrict;
pub use walk::{Dependence, leaves, postorder, rewrite, substitute};
