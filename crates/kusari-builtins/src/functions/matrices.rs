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
            "Matrix product. A vector is a row on the left and a column on the right.",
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

/// The rows of a matrix product, the length of its sums and its columns. `is_transposed` says that the right
/// factor is a vector that came from `t`.
pub fn product_shape(left: &[usize], right: &[usize], is_transposed: bool) -> Result<[usize; 3], String> {
    Ok(match (left, right) {
        // A matrix of one row has lost that extent, so this could be meant as either product.
        ([_], [_]) if is_transposed => {
            let advice = "use inprod, or a loop for an outer product";
            return Err(format!("a vector times a transposed vector is ambiguous: {advice}"));
        }
        ([], []) => [1, 1, 1],
        ([], &[columns]) => [1, 1, columns],
        (&[rows], []) => [rows, 1, 1],
        (&[inner], &[depth]) if inner == depth => [1, inner, 1],
        (&[inner], &[depth, columns]) if inner == depth => [1, inner, columns],
        (&[rows, inner], &[depth]) if inner == depth => [rows, inner, 1],
        (&[rows, inner], &[depth, columns]) if inner == depth => [rows, inner, columns],
        _ => {
            let (left, right) = (Tensor::describe(left), Tensor::describe(right));
            return Err(format!(
                "the left side needs a column for each row of the right, but they are {left} and {right}"
            ));
        }
    })
}

fn product(x: &Tensor, y: &Tensor) -> Result<Tensor, String> {
    let [rows, inner, columns] = product_shape(&x.dims, &y.dims, y.is_row)?;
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
