//! Which scalars a row of draws holds, and what they are called.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, limits};

/// Zarr readers built on NumPy allow 32 dimensions, two of which are the chain and the draw.
const MAX_DIMS: usize = 30;

/// The values that a variable takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Real numbers.
    Continuous,
    /// Whole numbers.
    Discrete,
    /// Zero or not, stored as a boolean, as ArviZ expects of `diverging`.
    Flag,
}

/// A named array, some or all of whose elements are stored.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Variable {
    name: String,
    dims: Vec<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    elements: Option<Vec<usize>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    labels: BTreeMap<usize, Vec<String>>,
    kind: Kind,
    judged: bool,
    /// Ascending stretches of the stored elements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    moving: Vec<Range<usize>>,
}

/// Which elements must move is left out, so that a run that does not say so can still be resumed and merged.
impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.dims, &self.elements, &self.labels, self.kind, self.judged)
            == (&other.name, &other.dims, &other.elements, &other.labels, other.kind, other.judged)
    }
}

impl Variable {
    /// A continuous variable, stored whole, that counts towards the verdict. A scalar has no `dims`.
    pub fn new(name: impl Into<String>, dims: &[usize]) -> Self {
        let (name, dims, labels) = (name.into(), dims.to_vec(), BTreeMap::new());
        Self { name, dims, elements: None, labels, kind: Kind::Continuous, judged: true, moving: Vec::new() }
    }

    /// Stores only these elements: ascending column-major flat indices, from 0.
    #[must_use]
    pub fn with_elements(mut self, elements: Vec<usize>) -> Self {
        let whole = Some(elements.len()) == self.size() && elements.iter().copied().eq(0..elements.len());
        self.elements = (!whole).then_some(elements);
        self
    }

    /// Names every position along dimension `dim` (from 0).
    #[must_use]
    pub fn with_labels(mut self, dim: usize, labels: Vec<String>) -> Self {
        self.labels.insert(dim, labels);
        self
    }

    /// Says which values the variable takes.
    #[must_use]
    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Leaves the variable out of the verdict, as suits labels that only switch.
    #[must_use]
    pub fn unjudged(self) -> Self {
        Self { judged: false, ..self }
    }

    /// Says which stored elements are continuous unknowns. One of those that stays the same is stuck, not constant.
    #[must_use]
    pub fn with_moving(mut self, must_move: impl Fn(usize) -> bool) -> Self {
        self.moving.clear();
        for stored in (0..self.width()).filter(|&stored| must_move(stored)) {
            match self.moving.last_mut() {
                Some(stretch) if stretch.end == stored => stretch.end += 1,
                _ => self.moving.push(stored..stored + 1),
            }
        }
        self
    }

    /// The name, without indices.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The shape of the whole array.
    pub fn dims(&self) -> &[usize] {
        &self.dims
    }

    /// The values that the variable takes.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether the variable counts towards the verdict.
    pub fn is_judged(&self) -> bool {
        self.judged
    }

    /// The number of stored elements.
    pub fn width(&self) -> usize {
        self.elements.as_ref().map_or_else(|| self.size().unwrap_or(usize::MAX), Vec::len)
    }

    /// The column-major flat index of the `stored`-th stored element.
    pub fn element(&self, stored: usize) -> usize {
        self.elements.as_ref().map_or(stored, |elements| elements[stored])
    }

    /// The name of the `stored`-th stored element as JAGS spells it: `b[1,2]`.
    pub fn scalar_name(&self, stored: usize) -> String {
        self.bracketed(stored, |_, index| (index + 1).to_string())
    }

    /// The name with labels in place of indices, `a[meadow]`, if the variable has labels.
    pub fn scalar_label(&self, stored: usize) -> Option<String> {
        let position = |dim, index: usize| match self.labels(dim) {
            Some(labels) => labels[index].clone(),
            None => (index + 1).to_string(),
        };
        (!self.labels.is_empty()).then(|| self.bracketed(stored, position))
    }

    pub(crate) fn labels(&self, dim: usize) -> Option<&[String]> {
        self.labels.get(&dim).map(Vec::as_slice)
    }

    pub(crate) fn must_move(&self, stored: usize) -> bool {
        let next = self.moving.partition_point(|stretch| stretch.end <= stored);
        self.moving.get(next).is_some_and(|stretch| stretch.contains(&stored))
    }

    pub(crate) fn is_scalar(&self) -> bool {
        self.size() == Some(1)
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.elements.is_none()
    }

    /// The position of a stored element along each dimension, from 0.
    pub(crate) fn indices(&self, stored: usize) -> impl Iterator<Item = usize> {
        self.dims.iter().scan(self.element(stored), |rest, &dim| {
            let index = *rest % dim;
            *rest /= dim;
            Some(index)
        })
    }

    fn bracketed(&self, stored: usize, position: impl Fn(usize, usize) -> String) -> String {
        if self.is_scalar() {
            return self.name.clone();
        }
        let positions: Vec<_> = self.indices(stored).enumerate().map(|(dim, i)| position(dim, i)).collect();
        format!("{}[{}]", self.name, positions.join(","))
    }

    fn size(&self) -> Option<usize> {
        self.dims.iter().try_fold(1usize, |size, &dim| size.checked_mul(dim))
    }

    fn validate(&self) -> Result<()> {
        let invalid = |fault| Err(Error::Invalid(format!("the variable `{}` {fault}", self.name)));
        let Some(size) = self.size().filter(|_| self.dims.len() <= MAX_DIMS) else {
            return invalid("has too many elements or dimensions");
        };
        let elements = self.elements.as_deref().unwrap_or_default();
        if !elements.is_sorted_by(|a, b| a < b) || elements.last().is_some_and(|&last| last >= size) {
            return invalid("lists elements that are out of order, repeated or out of range");
        }
        if self.labels.iter().any(|(&dim, labels)| self.dims.get(dim) != Some(&labels.len())) {
            return invalid("has labels that do not match its dimensions");
        }
        Ok(())
    }
}

/// The variables of a row, in order. Each contributes its stored elements, first index fastest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Variable>", into = "Vec<Variable>")]
pub struct Layout {
    variables: Arc<[Variable]>,
    width: usize,
}

impl Layout {
    /// Checks the variables. One with no stored element is left out.
    pub fn new(mut variables: Vec<Variable>) -> Result<Self> {
        let mut names = HashSet::new();
        for variable in &variables {
            variable.validate()?;
            if !names.insert(variable.name()) {
                return Err(Error::Invalid(format!("the variable `{}` is listed twice", variable.name)));
            }
        }
        variables.retain(|variable| variable.width() > 0);
        let width = variables.iter().map(Variable::width).fold(0, usize::saturating_add);
        limits::check_size(width, 1, 1)?;
        Ok(Self { variables: variables.into(), width })
    }

    /// The variables, in row order.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The number of values in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// For each value in a row, its variable and its place among that variable's stored elements.
    pub fn scalars(&self) -> impl Iterator<Item = (&Variable, usize)> {
        self.variables.iter().flat_map(|variable| (0..variable.width()).map(move |stored| (variable, stored)))
    }

    /// The name of each value in a row.
    pub fn scalar_names(&self) -> impl Iterator<Item = String> {
        self.scalars().map(|(variable, stored)| variable.scalar_name(stored))
    }
}

impl TryFrom<Vec<Variable>> for Layout {
    type Error = Error;

    fn try_from(variables: Vec<Variable>) -> Result<Self> {
        Self::new(variables)
    }
}

impl From<Layout> for Vec<Variable> {
    fn from(layout: Layout) -> Self {
        layout.variables.to_vec()
    }
}
