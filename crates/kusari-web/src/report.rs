//! A fit as one HTML file that needs no network.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use kusari::plot::{Plotter, ScalarPlots};
use kusari::{Fit, Result};
use serde::Serialize;

use crate::assets::SHARED;
use crate::overview::{MAX_LISTED, Overview, to_json};

/// Scalars that are plotted to represent their variables.
const REPRESENTATIVES: usize = 48;
/// Scalars that are plotted for having the highest R-hat, and as many for the lowest ESS.
const WORST: usize = 6;

#[derive(Serialize)]
struct Contents<'a> {
    overview: Overview<'a>,
    plots: BTreeMap<usize, ScalarPlots>,
}

/// The whole page: the verdict, the summary, the plots and the model, in English and Japanese.
///
/// It lists up to 100,000 scalars and plots up to 60: some of each variable, and those that mixed worst.
pub fn report(fit: &Fit) -> Result<String> {
    let plotter = Plotter::new(fit.run())?;
    let plots = plotter.plots_of(plotted(fit, &plotter)?)?;
    let contents = Contents { overview: Overview::new(fit)?, plots };
    let of_kind = |ending| SHARED.iter().filter(move |(name, _)| name.ends_with(ending));
    Ok(format!(
        include_str!("../assets/report.html"),
        styles = of_kind(".css").map(|(_, text)| *text).collect::<String>(),
        imports = to_json(&of_kind(".js").map(inline_module).collect::<BTreeMap<_, _>>()),
        // With no `<`, no name can end the script element.
        contents = to_json(&contents).replace('<', "\\u003c"),
    ))
}

fn plotted(fit: &Fit, plotter: &Plotter) -> Result<BTreeSet<usize>> {
    let scalars = &fit.summary()?.scalars;
    let mut chosen = BTreeSet::from_iter(plotter.representatives(REPRESENTATIVES));
    let mut order: Vec<usize> = (0..scalars.len().min(MAX_LISTED)).collect();
    let r_hat = |scalar: usize| scalars[scalar].r_hat.unwrap_or(0.0);
    order.sort_by(|&a, &b| r_hat(b).total_cmp(&r_hat(a)));
    chosen.extend(order.iter().take(WORST));
    order.sort_by_key(|&scalar| scalars[scalar].ess_bulk.map_or(u64::MAX, |ess| ess as u64));
    chosen.extend(order.iter().take(WORST));
    Ok(chosen)
}

/// An entry of an import map. A module in a data URL has no folder, so it imports its neighbours by name.
fn inline_module((name, text): &(&str, &str)) -> (String, String) {
    let encoded = BASE64_STANDARD.encode(text.replace("from \"./", "from \"kusari/"));
    (format!("kusari/{name}"), format!("data:text/javascript;base64,{encoded}"))
}
