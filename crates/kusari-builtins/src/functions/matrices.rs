//! Functions of matrices.

use super::MOST_ELEMENTS;
use crate::{Function, Tensor, matrix};

pub(super) fn all() -> Vec<Function> {
    let of_square = |name, summary, f: fn(&Tensor) -> Tensor| {
        Function::new(name, "x", summary, move |args| args[0].expect_square("argument").map(|_| f(&args[0])))
    };
    vec![
        Function::new(
            "%*%",
            "x, y",
            "Matrix product. Of two vectors, `x %*% y` is the inner product and `x %*% t(y)` the outer.",
            |args| product(&args[0], &args[1]),
        ),
        Function::new("t", "x", "Transpose.", |args| transpose(&args[0])),
        of_square("inverse", "The inverse of a symmetric positive definite matrix.", matrix::inverse),
        of_square("logdet", "The log determinant of a symmetric positive definite matrix.", |x| {
            Tensor::scalar(matrix::ln_det(x))
        }),
        of_square("mexp", "The matrix exponential.", matrix::exponential),
        of_square("eigen.vals", "The eigenvalues of a symmetric matrix, ascending.", matrix::eigenvalues),
    ]
}

fn transpose(x: &Tensor) -> Result<Tensor, String> {
    match x.dims[..] {
        [] => Ok(x.clone()),
        [_] => Ok(Tensor { is_row: !x.is_row, ..x.clone() }),
        [rows, columns] => {
            let items = (0..rows).flat_map(|row| x.items.iter().skip(row).step_by(rows).cloned());
            Ok(Tensor::new(vec![columns, rows], items.collect()))
        }
        _ => Err(format!("the argument must be a vector or a matrix, not {}", Tensor::describe(&x.dims))),
    }
}

/// The rows of a matrix product, the length of its sums and its columns. Each factor is its dims, and whether it
/// came from `t`.
pub fn product_shape(left: (&[usize], bool), right: (&[usize], bool)) -> Result<[usize; 3], String> {
    Ok(match (left, right) {
        (([], _), ([], _)) => [1, 1, 1],
        (([], _), (&[columns], _)) => [1, 1, columns],
        ((&[rows], _), ([], _)) => [rows, 1, 1],
        ((&[rows], false), (&[columns], true)) => [rows, 1, columns],
        ((&[inner], _), (&[depth], false)) if inner == depth => [1, inner, 1],
        ((&[inner], _), (&[depth, columns], _)) if inner == depth => [1, inner, columns],
        ((&[rows, inner], _), (&[depth], _)) if inner == depth => [rows, inner, 1],
        ((&[rows, inner], _), (&[depth, columns], _)) if inner == depth => [rows, inner, columns],
        ((left, _), (right, _)) => {
            let (left, right) = (Tensor::describe(left), Tensor::describe(right));
            return Err(format!(
                "the left side needs a column for each row of the right, but they are {left} and {right}"
            ));
        }
    })
}

fn product(x: &Tensor, y: &Tensor) -> Result<Tensor, String> {
    let [rows, inner, columns] = product_shape((&x.dims, x.is_row), (&y.dims, y.is_row))?;
    if x.items.len().saturating_mul(columns) > MOST_ELEMENTS {
        return Err(format!(
            "the product takes more than {MOST_ELEMENTS} multiplications; use inprod in a loop"
        ));
    }
    let entry = |at: usize| {
        (0..inner).map(|k| &x.items[at % rows + k * rows] * &y.items[k + at / rows * inner]).sum()
    };
    Ok(Tensor::new(vec![rows, columns], (0..rows * columns).map(entry).collect()))
}
