//! The layout of the values, and the plan for eliminating them.

use super::elimination::Elimination;
use super::grams::{Grams, Makeup};
use super::grouping::{Group, group_columns};
use super::lists::{Lists, places};
use super::ordering::fill_reducing_order;
use super::panel::{Destination, Panel};
use super::thin::ThinColumns;

/// Everything about a factorisation that depends only on which entries may be non-zero.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The columns in order of elimination.
    pub(super) order: Vec<u32>,
    pub(super) thin: ThinColumns,
    pub(super) panels: Vec<Panel>,
    /// Each column's place in `order`.
    places: Vec<u32>,
    /// Where each thin column's values start, and where the last one's end.
    thin_starts: Vec<usize>,
    len: usize,
    flops: f64,
}

impl Pattern {
    /// Plans for an `n` x `n` symmetric matrix with a full diagonal and these further entries, which may lie in
    /// either triangle and may repeat.
    ///
    /// # Panics
    /// If an entry is outside the matrix, or the factor has more than 2^32 values.
    pub fn analyse(n: usize, entries: &[(u32, u32)]) -> Self {
        Self::analyse_within(n, entries, f64::INFINITY).expect("the factor has at most 2^32 values")
    }

    /// Like [`analyse`](Self::analyse), but gives up, before allocating anything of the factor's size, if
    /// [`flops`](Self::flops) would pass `max_flops`. Also gives up past 2^32 values.
    pub fn analyse_within(n: usize, entries: &[(u32, u32)], max_flops: f64) -> Option<Self> {
        let graph = Lists::graph(n, entries);
        let least_fill = Elimination::new(&graph, fill_reducing_order(&graph, max_flops)?, max_flops)?;
        let cut =
            least_fill.order_with_chains_cut().and_then(|order| Elimination::new(&graph, order, max_flops));
        let mut pattern = Self::lay_out(&cut.unwrap_or(least_fill));
        u32::try_from(pattern.len).ok()?;
        pattern.plan_updates();
        Some(pattern)
    }

    /// Promises that the value at each position will be as `makeup` says, wherever it says anything. Work that
    /// this makes constant is then done now.
    pub fn promise<'a>(&mut self, makeup: impl Fn(usize) -> Option<Makeup<'a>>) {
        for panel in self.panels.iter_mut().filter(|panel| panel.independent) {
            let positions = panel.offset..panel.offset + panel.len();
            let is_updated = self.thin.targets.iter().any(|&target| positions.contains(&(target as usize)));
            let values: Option<Vec<Makeup>> = positions.map(&makeup).collect();
            panel.grams = values
                .filter(|_| !is_updated)
                .and_then(|values| Grams::new(&values[..panel.width], &values[panel.width..]));
        }
    }

    /// About how many floating-point operations a factorisation takes: the sum of the factor's squared column
    /// lengths, which is `n^3 / 3` for a dense matrix.
    pub fn flops(&self) -> f64 {
        self.flops
    }

    /// The number of stored values, which includes room for fill.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the matrix has no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The one place in the values that holds both entry `(i, j)` and entry `(j, i)`.
    ///
    /// This searches, so look positions up once and keep them.
    ///
    /// # Panics
    /// If there is no room for the entry, because it was not among those analysed.
    pub fn position(&self, i: usize, j: usize) -> usize {
        let (column, row) = (self.places[i].min(self.places[j]), self.places[i].max(self.places[j]));
        let column = column as usize;
        if let Some(&[start, end]) = self.thin_starts.get(column..column + 2) {
            return start + self.find(&self.thin.rows[start..end], row);
        }
        let panel = self.panel_of(column);
        panel.position(column - panel.first, self.find(&panel.indices, row))
    }

    /// Where, among `rows`, is the one with this place in the order.
    fn find(&self, rows: &[u32], place: u32) -> usize {
        rows.binary_search_by_key(&place, |&row| self.places[row as usize])
            .expect("the entry is in the pattern")
    }

    fn panel_of(&self, place: usize) -> &Panel {
        &self.panels[self.panels.partition_point(|panel| panel.first <= place) - 1]
    }

    fn lay_out(elimination: &Elimination) -> Self {
        let (mut order, groups) = group_columns(elimination);
        let (mut thin, mut thin_starts) = (ThinColumns::default(), vec![0]);
        for &column in &order {
            thin.push(column, elimination.rows.get(column));
            thin_starts.push(thin.rows.len());
        }
        let mut len = thin.rows.len();
        let mut panels = Vec::new();
        for Group { columns, rows, independent } in groups {
            let (first, width) = (order.len(), columns.len());
            order.extend(columns.iter().rev());
            let indices = [&order[first..], &rows].concat();
            let panel = Panel {
                first,
                width,
                indices,
                independent,
                grams: None,
                offset: len,
                destinations: Vec::new(),
            };
            len += panel.len();
            panels.push(panel);
        }
        let places = places(order.len(), &order);
        Self { order, thin, panels, places, thin_starts, len, flops: elimination.flops }
    }

    fn plan_updates(&mut self) {
        let mut targets = Vec::new();
        for bounds in self.thin_starts.windows(2) {
            let rows = &self.thin.rows[bounds[0] + 1..bounds[1]];
            for (skip, &j) in rows.iter().enumerate() {
                targets.extend(rows[skip..].iter().map(|&i| self.position(i as usize, j as usize) as u32));
            }
        }
        self.thin.targets = targets;
        for index in 0..self.panels.len() {
            self.panels[index].destinations = self.destinations(self.panels[index].rows_below());
        }
    }

    /// Splits an update of `rows` among the panels that hold those columns.
    fn destinations(&self, mut rows: &[u32]) -> Vec<Destination> {
        let mut destinations = Vec::new();
        while let Some(&first) = rows.first() {
            let panel = self.panel_of(self.places[first as usize] as usize);
            let local = |&row: &u32| self.find(&panel.indices, self.places[row as usize]) as u32;
            let local_rows: Vec<u32> = rows.iter().map(local).collect();
            let width = local_rows.partition_point(|&row| (row as usize) < panel.width);
            destinations.push(Destination {
                offset: panel.offset,
                height: panel.indices.len(),
                width,
                local_rows,
            });
            rows = &rows[width..];
        }
        destinations
    }
}
