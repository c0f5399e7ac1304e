//! Arguments of the wrong shape, and the algebra that the planner reads off the formulas.

use kusari_builtins::{Law, Tensor, distributions, function, functions};
use kusari_expr::{Expr, Kind, Range, Unary, postorder};
use kusari_math::Rng;
use serde_json::json;

use crate::tools::*;

/// Argument lists of random shapes, with known and unknown items.
fn random_arguments(rng: &mut Rng, state: &mut State) -> Vec<Tensor> {
    let shapes: [&[usize]; 9] = [&[], &[], &[], &[2], &[2], &[3], &[2, 2], &[2, 3], &[2, 2, 2]];
    let numbers = [1.0, 1.0, 2.0, 2.0, 0.0, 0.5, -1.0, 1e300, INF, f64::NAN];
    let argument = |_| {
        let (dims, is_known) = (shapes[rng.below(shapes.len())], rng.below(3) > 0);
        let items = (0..dims.iter().product()).map(|_| numbers[rng.below(numbers.len())]);
        Tensor::new(dims.to_vec(), items.map(|x| if is_known { x.into() } else { state.real(x) }).collect())
    };
    let mut arguments: Vec<Tensor> = (0..5).map(argument).collect();
    arguments.truncate(rng.below(6));
    arguments
}

#[test]
fn any_arguments_give_a_result_or_a_message() {
    let mut rng = Rng::new(9);
    for _ in 0..400 {
        let mut state = State::default();
        let args = random_arguments(&mut rng, &mut state);
        for result in functions().iter().filter_map(|function| function.apply(&args).ok()) {
            assert_eq!(result.items.len(), result.dims.iter().product::<usize>());
            state.value(result.first());
        }
        for &distribution in distributions() {
            let law = Law { distribution, args: args.clone(), bounds: None };
            let Ok(dims) = law.value_dims() else { continue };
            let mut value = vec![0.0; dims.iter().product()];
            let numbers: Vec<f64> = law.exprs().iter().map(|expr| state.value(expr)).collect();
            law.sampler().draw(&mut rng, &numbers, &mut value);
            state.gradient(&law.ln_density(&Tensor::new(dims, vector(&value).items)));
        }
    }
}

#[test]
fn messages_name_the_fault() {
    let of_law = |name, args| law(name, tensors(&args, known)).value_dims().unwrap_err();
    let of_function = |name, args| function(name).unwrap().apply(&tensors(&args, known)).unwrap_err();
    let messages = [
        (of_law("dnorm", json!([[1, 2], 1])), "the mean must be a scalar, not a vector of length 2"),
        (
            of_law("dmnorm", json!([[1, 2], 1])),
            "the precision matrix must be a 2 x 2 array to match the mean, not a scalar",
        ),
        (
            of_law("car.normal", json!([[2, 1, 1], [1, 1, 1], [1, 1, 1], 1])),
            "area 3 lists 1 as a neighbour, but 1 does not list 3",
        ),
        (
            of_law("car.normal", json!([[2, 1], [1, 1], [1, 2], 1])),
            "the neighbour counts sum to 3, but 2 neighbours are listed",
        ),
        (
            truncated(&law("ddirch", vec![vector(&[1.0, 2.0])]), 0.0, 1.0).value_dims().unwrap_err(),
            "ddirch cannot have bounds",
        ),
        (
            of_function("+", json!([[1, 2], [1, 2, 3]])),
            "but they are a vector of length 2 and a vector of length 3",
        ),
        (of_function("rep", json!([1, 1e12])), "from 1 to 10000000 elements"),
        (of_function("ranked", json!([[1, 2], 3])), "from 1 to 2, not 3"),
        (of_function("%*%", json!([[1, 2], [1, 2, 3]])), "a column for each row of the right"),
    ];
    for (message, expected) in messages {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn common_densities_are_plain_formulas_with_no_checks_left() {
    let mut state = State::default();
    let mut leaf = |range| scalar(state.column(&[0.5], range));
    let (real, positive, unit, count) =
        (Range::REAL, Range::POSITIVE, Range::UNIT, Range::POSITIVE.whole(true));
    let families = [
        ("dnorm", vec![real, real], real),
        ("dlnorm", vec![real, positive], positive),
        ("dgamma", vec![positive, real], positive),
        ("dweib", vec![positive, positive], positive),
        ("dbeta", vec![positive, positive], unit),
        ("dpois", vec![positive], count),
        ("dbern", vec![unit], Range::BINARY),
    ];
    for (name, parameters, value) in families {
        let formula = law(name, parameters.into_iter().map(&mut leaf).collect()).ln_density(&leaf(value));
        let is_opaque =
            |node: &&Expr| matches!(node.kind(), Kind::Select | Kind::Call(..) | Kind::Unary(Unary::Require));
        assert!(!postorder([&formula], |_| true).iter().any(is_opaque), "{name}: {formula:?}");
    }
}
