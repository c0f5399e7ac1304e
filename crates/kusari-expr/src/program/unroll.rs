//! Turns work on very few rows into scalars. A kernel costs as much as a dozen scalar instructions, and with
//! their data as constants, many of those fold away.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Output;
use crate::{Expr, Index, Key, Kind, postorder};

const MOST_ROWS: usize = 5;

/// A node over its unrolled arguments, as many rows would read it and, if it is short, row by row.
struct Unrolled {
    whole: Expr,
    rows: Vec<Expr>,
}

impl Unrolled {
    fn row(&self, row: usize) -> Expr {
        self.rows.get(row).cloned().unwrap_or_else(|| self.whole.take(&Index::single(row)))
    }
}

pub(super) fn unroll_short_rows(outputs: Vec<Output>) -> Vec<Output> {
    let nodes = postorder(outputs.iter().map(|output| &output.value), |_| true);
    // Rows that a long plate reads are needed as a vector anyway.
    let feeds_long =
        |expr: &&&Expr| matches!(expr.kind(), Kind::Take(_) | Kind::Pool(_)) && expr.rows() > MOST_ROWS;
    let kept: FxHashSet<usize> = nodes.iter().filter(feeds_long).map(|expr| expr.args()[0].rows()).collect();
    let is_short = |rows: usize| (2..=MOST_ROWS).contains(&rows) && !kept.contains(&rows);
    let mut done: FxHashMap<Key, Unrolled> = FxHashMap::default();
    for expr in nodes {
        let unrolled =
            unroll(expr, &expr.args().iter().map(|arg| &done[&arg.key()]).collect::<Vec<_>>(), is_short);
        done.insert(expr.key(), unrolled);
    }
    let split = |Output { value, positions }: &Output| {
        let value = &done[&value.key()];
        match is_short(positions.len()) {
            true => positions
                .iter()
                .enumerate()
                .map(|(row, &at)| Output::at(at as usize, value.row(row)))
                .collect(),
            false => vec![Output { value: value.whole.clone(), positions: positions.clone() }],
        }
    };
    outputs.iter().flat_map(split).collect()
}

fn unroll(expr: &Expr, args: &[&Unrolled], is_short: impl Fn(usize) -> bool) -> Unrolled {
    let wholes: Vec<Expr> = args.iter().map(|arg| arg.whole.clone()).collect();
    let whole = match expr.kind() {
        Kind::Total(rows) if is_short(*rows) => (0..*rows).map(|row| args[0].row(row)).sum(),
        Kind::Take(index) if expr.is_uniform() => args[0].row(index[0] as usize),
        _ if wholes == expr.args() => expr.clone(),
        _ => expr.with_args(wholes),
    };
    let row = |row: usize| match expr.kind() {
        Kind::Take(index) => args[0].row(index[row] as usize),
        Kind::Pool(groups) if is_short(groups.len()) => (0..groups.len())
            .filter(|&member| groups[member] as usize == row)
            .map(|member| args[0].row(member))
            .sum(),
        kind if kind.is_rowwise() => expr.with_args(args.iter().map(|arg| arg.row(row)).collect()),
        _ => whole.take(&Index::single(row)),
    };
    Unrolled {
        rows: if is_short(expr.rows()) { (0..expr.rows()).map(row).collect() } else { Vec::new() },
        whole,
    }
}
