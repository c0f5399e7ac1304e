//! What is computed from draws that R has kept.

use kusari::{Added, Fit, LikelihoodOptions, PredictOptions};
use savvy::{ListSexp, RealSexp, Result, Sexp};

use crate::arguments::{Arguments, dataset};
use crate::draws;
use crate::value::Value;

pub fn log_likelihood(arguments: &Arguments) -> Result<Sexp> {
    let options = LikelihoodOptions {
        outcomes: arguments.texts("outcomes")?,
        conditional: arguments.get("conditional")?,
        by_row: arguments.get("by_row")?,
    };
    derive(arguments, |fit| fit.log_likelihood(&options))
}

pub fn predict(arguments: &Arguments) -> Result<Sexp> {
    let options = PredictOptions {
        outcomes: arguments.texts("outcomes")?,
        data: dataset(&arguments.get("data")?)?,
        expressions: arguments.texts("expressions")?,
        fresh: arguments.texts("fresh")?,
        keep: arguments.texts("keep")?,
        seed: Some(arguments.count("seed")? as u64),
        ..PredictOptions::default()
    };
    derive(arguments, |fit| fit.predict(&options))
}

/// The groups that `add` computes from `rows`, a matrix for each chain with a column for each draw of `monitors`.
fn derive(arguments: &Arguments, add: impl FnOnce(&mut Fit) -> kusari::Result<Added>) -> Result<Sexp> {
    let rows = arguments.get::<ListSexp>("rows")?;
    let rows = rows.values_iter().map(RealSexp::try_from).collect::<Result<Vec<_>>>()?;
    let rows: Vec<&[f64]> = rows.iter().map(RealSexp::as_slice).collect();
    let mut fit = arguments.session()?.adopt(&arguments.texts("monitors")?, &rows)?;
    let Added { groups, notes } = add(&mut fit)?;
    let groups = groups.into_iter().map(|group| fit.group(group)).collect::<kusari::Result<Vec<_>>>()?;
    let groups = Value::list(&groups, |group| {
        let pooled = draws::matrix(group, 0..group.chains());
        Value::Record(vec![("monitors", draws::layout(group.layout())), ("pooled", pooled)])
    });
    Value::Record(vec![("groups", groups), ("notes", Value::texts(notes))]).build()
}
