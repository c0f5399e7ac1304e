//! Sums out independent latent counts that have no upper bound, such as the abundances of an N-mixture model.

use std::collections::BTreeMap;
use std::sync::Arc;

use kusari_expr::{Binary, Dependence, Expr, Output, Program, Unary};
use kusari_model::partition;
use kusari_syntax::Diagnostic;

use super::discrete::hinders_neighbours;
use crate::draft::{Draft, Factor, Families, families_in};
use crate::structure::series::{Series, Summation};
use crate::structure::sites::sites_of;
use crate::update::conditional::hoisted;
use crate::update::fill::RedrawCounts;

/// What the factors say of one count: its least value, and the power of each `gamma(n + d)` by the bits of `d`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Count {
    first: i64,
    factorials: BTreeMap<u64, i32>,
}

struct Reading {
    slots: Vec<u32>,
    counts: Vec<Count>,
    /// The coefficient of each count in the log density.
    slope: Expr,
    /// What is left of the factors.
    rest: Vec<Factor>,
}

impl Reading {
    /// Takes in one factor, if each row is linear in one count but for log gammas of it and a lower bound.
    fn read(&mut self, factor: &Factor, family: u32) -> Option<()> {
        let mut leaves = factor.reads.leaves().filter(|leaf| leaf.family == family);
        let leaf = leaves
            .next()
            .filter(|leaf| leaves.next().is_none() && [1, factor.rows].contains(&leaf.slots.len()))?;
        let sites = sites_of(leaf, factor.rows, &self.slots);
        let chosen = Dependence::new([&factor.ln_density], |leaf| leaf.family == family);
        // `d`, if the expression is the count plus a known `d`.
        let shift = |expr: &Expr| {
            let form = expr.affine(&Dependence::new([expr], |leaf| leaf.family == family))?;
            (matches!(form.terms.as_slice(), [(_, one)] if one.is_constant(1.0)) && form.offset.is_known())
                .then_some(form.offset)
        };
        let mut free = Vec::new();
        for (scale, term) in factor.ln_density.terms(|expr| chosen.includes(expr)) {
            let rows = sites.iter().enumerate().map(|(row, &site)| (row, site as usize));
            if !chosen.includes(&term) {
                free.push(scale * term);
            } else if let Some(argument) = term.as_unary(Unary::LnGamma) {
                let shift = shift(argument).filter(|_| scale.fract() == 0.0)?;
                for (row, site) in rows {
                    *self.counts[site].factorials.entry(shift.known_at(row)?.to_bits()).or_default() +=
                        scale as i32;
                }
            } else if let Some(condition) = term.as_unary(Unary::Require) {
                let (low, high) = condition.as_binary(Binary::AtMost)?;
                let shift = shift(&(high - low)).filter(|shift| shift.range().is_finite())?;
                for (row, site) in rows {
                    self.counts[site].first =
                        self.counts[site].first.max((-shift.known_at(row)?).ceil() as i64);
                }
            } else {
                let form = term.affine(&chosen)?;
                // A coefficient that is known to be infinite would leave infinity minus infinity.
                let [(_, slope)] = form.terms.as_slice() else { return None };
                (!slope.is_known() || slope.range().is_finite()).then_some(())?;
                self.slope = &self.slope + (scale * slope).pool(&sites, self.slots.len());
                free.push(scale * form.offset);
            }
        }
        self.rest.push(Factor::derived(free.into_iter().sum(), factor.rows));
        Some(())
    }
}

/// Leaves what remains of each factor that touched the family, in their order, and then a row for each count.
pub(crate) fn sum_out_family(draft: &mut Draft, family: u32) -> Option<()> {
    let (families, slots) = (Families::from([family]), draft.slots(family));
    let counts = vec![Count { first: draft.range(family).lo as i64, ..Count::default() }; slots.len()];
    let mut reading = Reading { slots, counts, slope: 0.0.into(), rest: Vec::new() };
    draft.touching(&families).into_iter().try_for_each(|factor| reading.read(factor, family))?;
    let Reading { slots, counts, slope, mut rest } = reading;

    let (mut series, mut positions) = (Vec::new(), vec![0; slots.len()]);
    for (count, sites) in partition(slots.len(), |site| &counts[site]) {
        sites.into_iter().for_each(|site| positions[site as usize] = series.len());
        let factorials = count.factorials.iter().filter(|(_, power)| **power != 0);
        series.push(Series::new(
            count.first as f64,
            factorials.map(|(&shift, &power)| (power, f64::from_bits(shift))).collect(),
        )?);
    }
    let (series, position) =
        (Arc::new(series), Expr::data_from_fn(slots.len(), |site| positions[site] as f64));
    let sums =
        Expr::call(Arc::new(Summation { family, series: series.clone() }), vec![slope.clone(), position], 2);
    rest.push(Factor::derived(sums[0].clone(), slots.len()));
    draft.integrate(&families, rest);
    draft.explain(
        &families,
        "summed out",
        "each is summed over until a bound on the remainder is negligible, and redrawn when needed",
    );
    let reads = families_in(std::slice::from_ref(&slope));
    let machine = Program::new(hoisted(vec![Output::rows(0, slots.len(), slope)])).machine();
    let (slopes, counts) = (vec![0.0; slots.len()], slots.into_iter().zip(positions).collect());
    draft.complete_with(RedrawCounts { machine, series, counts, slopes }, families, reads);
    Some(())
}

pub(super) fn sum_out(draft: &mut Draft) -> Result<(), Diagnostic> {
    for family in draft.open.clone() {
        let (families, range) = (Families::from([family]), draft.range(family));
        if !(range.integer && range.lo.is_finite() && range.hi == f64::INFINITY && draft.is_auto(family)) {
            continue;
        }
        // Few-valued neighbours, such as the switches of zero inflation, are summed out next.
        if let Some(why) = hinders_neighbours(draft, &families, true) {
            draft.decline(&families, why);
        } else if sum_out_family(draft, family).is_none() {
            draft.decline(&families, "they are not independent counts whose tails can be bounded");
        }
    }
    Ok(())
}
