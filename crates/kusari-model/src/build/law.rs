//! The right side of a `~`.

use kusari_builtins::{Bounds, DistributionKind, Law, Tensor};
use kusari_expr::Expr;
use kusari_math::Rng;
use kusari_syntax::ast::{self, BoundsKind, Name};

use super::array::Array;
use super::block::Block;
use super::eval::Stop;
use super::faults;
use super::scope::Scope;
use super::target::Nodes;
use crate::lookup;

impl<'a> Block<'a> {
    pub(super) fn law(
        &mut self,
        scope: &Scope<'a>,
        name: &Name,
        args: &'a [ast::Expr],
        bounds: Option<&'a ast::Bounds>,
    ) -> Result<Law, Stop> {
        let distribution = lookup::distribution(name, args.len())?;
        let arrays: Vec<Array> = args.iter().map(|arg| self.array(scope, arg)).collect::<Result<_, _>>()?;
        if distribution.takes_scalars() && arrays.iter().any(|array| !array.dims.is_empty()) {
            let shapes: Vec<_> = arrays.iter().map(|array| (array.span, array.dims.clone())).collect();
            let fault = faults::shapes(&name.text, "each must be a scalar", &shapes, name.span)
                .help("give each array an index, and define the nodes one at a time in a `for` loop");
            return Err(scope.locate(fault, 0).into());
        }
        let args: Vec<Tensor> =
            arrays.into_iter().map(|array| self.write_out(scope, array)).collect::<Result<_, _>>()?;
        let mut end = |written: &'a Option<ast::Expr>, none: f64| match written {
            Some(written) => self.scalar(scope, written),
            None => Ok(none.into()),
        };
        let bounds = match bounds.filter(|bounds| bounds.lower.is_some() || bounds.upper.is_some()) {
            None => None,
            Some(bounds) => {
                let fixed = args.iter().flat_map(|arg| &arg.items).all(Expr::is_known);
                let renormalise =
                    bounds.kind == BoundsKind::Truncated || (bounds.kind == BoundsKind::Interval && fixed);
                let (lower, upper) =
                    (end(&bounds.lower, f64::NEG_INFINITY)?, end(&bounds.upper, f64::INFINITY)?);
                Some(Bounds { lower, upper, renormalise })
            }
        };
        Ok(Law { distribution, args, bounds })
    }
}

/// One draw per row, if the law can be drawn from. Each relation and node has its own stream.
pub(super) fn draw_once(law: &Law, nodes: &Nodes, seed: u64, relation: u32) -> Option<Vec<Expr>> {
    let (exprs, sampler, width) = (law.exprs(), law.sampler(), nodes.offsets.len());
    let mut table = vec![0.0; nodes.firsts.len() * width];
    for (row, value) in table.chunks_mut(width).enumerate() {
        let numbers: Vec<f64> = exprs.iter().map(|expr| expr.known_at(row)).collect::<Option<_>>()?;
        let mut rng = Rng::stream(seed, 0, u64::from(relation) << 32 | u64::from(nodes.firsts[row]));
        sampler.draw(&mut rng, &numbers, value);
    }
    let proper = matches!(law.distribution.about().kind, DistributionKind::Proper);
    let column = |item| Expr::data_from_fn(nodes.firsts.len(), |row| table[row * width + item]);
    (proper && !table.iter().any(|value| value.is_nan())).then(|| (0..width).map(column).collect())
}
