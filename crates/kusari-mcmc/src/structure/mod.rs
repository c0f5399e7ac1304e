//! What the planner can learn from a density's form. Nothing here knows a distribution by name.

pub(crate) mod centring;
pub(crate) mod colouring;
pub(crate) mod coordinates;
pub(crate) mod elimination;
pub(crate) mod multiples;
pub(crate) mod probabilities;
pub(crate) mod quadratic;
pub(crate) mod roughness;
pub(crate) mod series;
pub(crate) mod sites;
pub(crate) mod statistics;
pub(crate) mod tables;
pub(crate) mod tally;
