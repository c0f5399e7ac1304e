//! Awkward targets with known moments.

use kusari_math::special::{digamma, ln_add_exp, trigamma};

use crate::chains::Model;

type Quantity = Box<dyn Fn(&[f64]) -> f64>;

/// A target, and quantities whose mean under it is 0 and whose variance is 1.
pub struct Shape {
    pub name: &'static str,
    pub model: Model,
    pub standardised: Vec<Quantity>,
}

fn coordinate(i: usize, mean: f64, sd: f64) -> Quantity {
    Box::new(move |x| (x[i] - mean) / sd)
}

/// Independent normals with scales from 1e-8 to 1e8, started thousands of sds from every mean.
pub fn scales() -> Shape {
    const SDS: [f64; 5] = [1e-8, 1e8, 1.0, 1e-3, 1e4];
    let model = Model::new(5, |x, gradient| {
        let term = |i: usize| {
            let z = x[i] / SDS[i] - 3000.0;
            gradient[i] -= z / SDS[i];
            -0.5 * z * z
        };
        (0..5).map(term).sum()
    });
    Shape {
        name: "scales",
        model,
        standardised: (0..5).map(|i| coordinate(i, 3000.0 * SDS[i], SDS[i])).collect(),
    }
}

/// Two normals with correlation 0.9999999, and a third apart.
pub fn ridge() -> Shape {
    const RHO: f64 = 0.999_999_9;
    let across = |x: &[f64]| (x[1] - 7.0 - RHO * (x[0] + 20.0)) / (1.0 - RHO * RHO).sqrt();
    let model = Model::new(3, move |x, gradient| {
        let pull = across(x) / (1.0 - RHO * RHO).sqrt();
        gradient.copy_from_slice(&[RHO * pull - x[0] - 20.0, -pull, -x[2]]);
        -0.5 * ((x[0] + 20.0).powi(2) + across(x).powi(2) + x[2] * x[2])
    });
    Shape { name: "ridge", model, standardised: vec![coordinate(0, -20.0, 1.0), Box::new(across)] }
}

/// Logs of gamma variables. A small shape gives a long plateau that ends in a cliff.
pub fn log_gammas(name: &'static str, shapes: &'static [f64]) -> Shape {
    let model = Model::new(shapes.len(), move |x, gradient| {
        let term = |i: usize| {
            gradient[i] += shapes[i] - x[i].exp();
            shapes[i] * x[i] - x[i].exp()
        };
        (0..x.len()).map(term).sum()
    });
    let standardised = shapes.iter().enumerate().map(|(i, &a)| coordinate(i, digamma(a), trigamma(a).sqrt()));
    Shape { name, model, standardised: standardised.collect() }
}

/// Independent Cauchy variables, judged through their CDF as they have no moments.
pub fn cauchy() -> Shape {
    let model = Model::new(2, |x, gradient| {
        (0..2).for_each(|i| gradient[i] -= 2.0 * x[i] / (1.0 + x[i] * x[i]));
        -x.iter().map(|x| (x * x).ln_1p()).sum::<f64>()
    });
    let uniform =
        |i: usize| -> Quantity { Box::new(move |x| x[i].atan() * 12f64.sqrt() / std::f64::consts::PI) };
    Shape { name: "cauchy", model, standardised: vec![uniform(0), uniform(1)] }
}

/// An exponential, a uniform and a normal, with NaN below the first and `-inf` outside the second.
pub fn walls() -> Shape {
    let model = Model::new(3, |x, gradient| {
        gradient.copy_from_slice(&[-1.0, 0.0, -x[2]]);
        match (x[0] > 0.0, (-1.0..3.0).contains(&x[1])) {
            (false, _) => f64::NAN,
            (_, false) => f64::NEG_INFINITY,
            _ => -x[0] - 0.5 * x[2] * x[2],
        }
    });
    let standardised =
        vec![coordinate(0, 1.0, 1.0), coordinate(1, 1.0, 4.0 / 12f64.sqrt()), coordinate(2, 0.0, 1.0)];
    Shape { name: "walls", model, standardised }
}

/// A log variance with this sd, and the effects that it governs.
pub fn funnel(effects: usize, sd: f64) -> Shape {
    let mut model = Model::new(effects + 1, move |x, gradient| {
        let (precision, squares) = ((-x[0]).exp(), x[1..].iter().map(|x| x * x).sum::<f64>());
        (1..x.len()).for_each(|i| gradient[i] -= precision * x[i]);
        gradient[0] += 0.5 * (precision * squares - effects as f64) - x[0] / (sd * sd);
        -0.5 * ((x[0] / sd).powi(2) + effects as f64 * x[0] + precision * squares)
    });
    model.hierarchical = true;
    let standardised = vec![coordinate(0, 0.0, sd), Box::new(|x: &[f64]| x[1] * (-0.5 * x[0]).exp())];
    Shape { name: "funnel", model, standardised }
}

/// A completely separated logistic regression under a vague prior, with moments by quadrature.
pub fn separated() -> Shape {
    let formula = |x: &[f64], gradient: &mut [f64]| {
        (0..2).for_each(|i| gradient[i] -= 1e-3 * x[i]);
        let term = |covariate: &f64| {
            let margin = covariate.signum() * (x[0] + x[1] * covariate);
            let miss = covariate.signum() / (1.0 + margin.exp());
            gradient[0] += miss;
            gradient[1] += miss * covariate;
            margin.min(0.0) - (-margin.abs()).exp().ln_1p()
        };
        [-2.0, -1.0, -0.3, 0.5, 1.0, 2.0].iter().map(term).sum::<f64>() - 5e-4 * (x[0] * x[0] + x[1] * x[1])
    };
    let grid = (-200..200).flat_map(|i| (-20..350).map(move |j| [0.5 * f64::from(i), 0.5 * f64::from(j)]));
    let cells: Vec<_> = grid.map(|x| (x, formula(&x, &mut [0.0; 2]).exp())).collect();
    let moment = |i: usize, power: i32| cells.iter().map(|(x, mass)| mass * x[i].powi(power)).sum::<f64>();
    let standardise = |i: usize| {
        let mean = moment(i, 1) / moment(i, 0);
        coordinate(i, mean, (moment(i, 2) / moment(i, 0) - mean * mean).sqrt())
    };
    Shape {
        name: "separated",
        model: Model::new(2, formula),
        standardised: (0..2).map(standardise).collect(),
    }
}

/// A stationary autoregression with unit variance, whose precision is banded.
pub fn autoregression(dim: usize, rho: f64) -> Shape {
    let model = Model::new(dim, move |x, gradient| {
        gradient[0] -= x[0];
        let term = |i: usize| {
            let (shock, variance) = (x[i] - rho * x[i - 1], 1.0 - rho * rho);
            gradient[i] -= shock / variance;
            gradient[i - 1] += rho * shock / variance;
            -0.5 * shock * shock / variance
        };
        (1..x.len()).map(term).sum::<f64>() - 0.5 * x[0] * x[0]
    });
    Shape {
        name: "autoregression",
        model,
        standardised: [0, dim / 2, dim - 1].map(|i| coordinate(i, 0.0, 1.0)).into(),
    }
}

/// A standard normal with a narrow arm that holds a twentieth of the mass, and reaches far from the bulk.
pub fn arm() -> Shape {
    const SHARE: f64 = 0.05;
    const PARTS: [(f64, f64, [f64; 3]); 2] = [(1.0 - SHARE, 0.0, [1.0; 3]), (SHARE, 8.0, [4.0, 0.2, 0.2])];
    let model = Model::new(3, |x, gradient| {
        let ln_parts = PARTS.map(|(share, centre, sds)| {
            let squares =
                [x[0] - centre, x[1], x[2]].into_iter().zip(sds).map(|(gap, sd)| (gap / sd).powi(2));
            (share / sds.iter().product::<f64>()).ln() - 0.5 * squares.sum::<f64>()
        });
        let ln_density = ln_add_exp(ln_parts[0], ln_parts[1]);
        for ((_, centre, sds), ln_part) in PARTS.into_iter().zip(ln_parts) {
            let gaps = [x[0] - centre, x[1], x[2]];
            (0..3).for_each(|i| gradient[i] -= (ln_part - ln_density).exp() * gaps[i] / (sds[i] * sds[i]));
        }
        ln_density
    });
    let (mean, square) = (SHARE * 8.0, 1.0 - SHARE + SHARE * (64.0 + 16.0));
    Shape { name: "arm", model, standardised: vec![coordinate(0, mean, (square - mean * mean).sqrt())] }
}

/// Each kind of difficulty, in few dimensions.
pub fn awkward() -> Vec<Shape> {
    let (skewed, plateau) = (log_gammas("skewed", &[0.7, 2.0, 5.0, 1.0]), log_gammas("plateau", &[0.05]));
    vec![scales(), ridge(), skewed, plateau, cauchy(), walls(), funnel(3, 1.5), separated()]
}
