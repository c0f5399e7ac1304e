//! Functions of square matrices, with exact adjoints. A 1 x 1 matrix is a scalar.

use kusari_expr::{Binary, Expr};
use kusari_math::dense;

use crate::routine::{Numeric, Scratch, scratch};
use crate::{Condition, Tensor};

/// How far apart mirrored entries may be, relative to the geometric mean of their diagonal entries.
const SYMMETRY_TOLERANCE: f64 = 1e-6;

/// The log determinant of a symmetric positive definite matrix, and NaN for any other.
///
/// Every density and function uses this one expression, so that it can be recognised.
pub fn ln_det(matrix: &Tensor) -> Expr {
    match inverted(matrix) {
        Some(original) => -ln_det(&original),
        None if matrix.is_scalar() => matrix.first().ln(),
        None => match multiple_of_data(matrix) {
            Some((scale, data)) => side(matrix) as f64 * scale.ln() + ln_det(&data),
            None => LN_DET.call_one(&matrix.items),
        },
    }
}

/// The inverse of a symmetric positive definite matrix, whose mirrored entries are the same expressions.
pub fn inverse(matrix: &Tensor) -> Tensor {
    match inverted(matrix) {
        Some(original) => original,
        None if matrix.is_scalar() => matrix.map(Expr::recip),
        None => match multiple_of_data(matrix) {
            Some((scale, data)) => inverse(&data).map(|entry| entry * scale.recip()),
            None => square(inverse_items(&matrix.items)),
        },
    }
}

/// A positive unknown and a known matrix whose product this is, as a variance times a kinship matrix. The known
/// one is then factorised once.
fn multiple_of_data(matrix: &Tensor) -> Option<(Expr, Tensor)> {
    let split = |entry: &Expr| match (entry.as_binary(Binary::Div), entry.terms(|_| true).as_slice()) {
        (Some((top, bottom)), _) => Some((top.as_constant()?, bottom.recip())),
        (_, [only]) => Some(only.clone()),
        _ => None,
    };
    let (_, scale) =
        split(matrix.first()).filter(|(_, scale)| !scale.is_known() && scale.range().is_nonnegative())?;
    let factor = |entry: &Expr| match entry.is_constant(0.0) {
        true => Some(entry.clone()),
        false => split(entry).filter(|(_, own)| *own == scale).map(|(factor, _)| factor.into()),
    };
    let data = square(matrix.items.iter().map(factor).collect::<Option<_>>()?);
    Some((scale, data))
}

/// The matrix exponential.
pub(crate) fn exponential(matrix: &Tensor) -> Tensor {
    if matrix.is_scalar() {
        matrix.map(Expr::exp)
    } else {
        square(EXPONENTIAL.call(&matrix.items, matrix.items.len()))
    }
}

/// The eigenvalues of a symmetric matrix, ascending.
pub(crate) fn eigenvalues(matrix: &Tensor) -> Tensor {
    Tensor::vector(EIGENVALUES.call(&matrix.items, side(matrix)))
}

pub(crate) fn side(matrix: &Tensor) -> usize {
    matrix.items.len().isqrt()
}

pub(crate) fn diagonal(matrix: &Tensor) -> impl Iterator<Item = &Expr> {
    matrix.items.iter().step_by(side(matrix) + 1)
}

/// The sum of the products of the entries of `matrix` and a symmetric matrix, each pair once where possible.
pub(crate) fn inner_product(matrix: &Tensor, symmetric: impl Fn(usize, usize) -> Expr) -> Expr {
    let n = side(matrix);
    let term = |(i, j): (usize, usize)| {
        let (entry, mirror, other) = (&matrix.items[i + j * n], &matrix.items[j + i * n], symmetric(i, j));
        match (i == j, entry == mirror) {
            (true, _) => entry * other,
            (_, true) => 2.0 * (entry * other),
            _ => entry * &other + mirror * other,
        }
    };
    lower_triangle(n).map(term).sum()
}

/// `(x - mean)' precision (x - mean)`
pub(crate) fn quadratic_form(precision: &Tensor, x: &Tensor, mean: &Tensor) -> Expr {
    let gaps: Vec<Expr> = x.items.iter().zip(&mean.items).map(|(x, mean)| x - mean).collect();
    inner_product(precision, |i, j| &gaps[i] * &gaps[j])
}

/// That a parameter, or the value, is symmetric and positive definite. Its density must take its `ln_det`.
pub(crate) fn positive_definite(parameter: Option<usize>, matrix: &Tensor) -> Vec<Condition> {
    if let Some(original) = inverted(matrix) {
        return positive_definite(parameter, &original);
    }
    let n = side(matrix);
    let entry = |i: usize, j: usize| &matrix.items[i + j * n];
    let on = |holds, rule| Condition { holds, parameter, rule, implied: !matrix.is_known() };
    let mirrored = |(i, j)| {
        let allowed = SYMMETRY_TOLERANCE * (entry(i, i) * entry(j, j)).abs().sqrt();
        on((entry(i, j) - entry(j, i)).abs().le(allowed), "must be symmetric")
    };
    let symmetric = lower_triangle(n).filter(|&(i, j)| entry(i, j) != entry(j, i)).map(mirrored);
    let positive = diagonal(matrix).map(|entry| on(entry.is_positive(), "must have a positive diagonal"));
    let definite = on(ln_det(matrix).gt(f64::NEG_INFINITY), "must be positive definite");
    symmetric.chain(positive).chain([definite]).collect()
}

/// The lower Cholesky factor of a symmetric positive definite matrix.
pub(crate) fn cholesky(matrix: &[f64]) -> Option<Scratch> {
    let mut factor = symmetrised(matrix)?;
    dense::cholesky(matrix.len().isqrt(), &mut factor).then_some(factor)
}

/// The mean of a matrix and its transpose in the lower triangle, if they agree.
fn symmetrised(matrix: &[f64]) -> Option<Scratch> {
    let (n, mut mean) = (matrix.len().isqrt(), Scratch::from_slice(matrix));
    for (i, j) in lower_triangle(n) {
        let (entry, mirror) = (matrix[i + j * n], matrix[j + i * n]);
        if entry != mirror {
            let allowed = SYMMETRY_TOLERANCE * (matrix[i + i * n] * matrix[j + j * n]).abs().sqrt();
            mean[i + j * n] = ((entry - mirror).abs() <= allowed).then_some(entry.midpoint(mirror))?;
        }
    }
    Some(mean)
}

/// `(row, column)`, column by column.
fn lower_triangle(n: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..n).flat_map(move |j| (j..n).map(move |i| (i, j)))
}

/// A symmetric matrix from its lower triangle.
fn unpack<T: Clone>(packed: &[T]) -> impl Iterator<Item = T> {
    let n = (2 * packed.len()).isqrt();
    (0..n * n).map(move |at| {
        let (i, j) = ((at % n).max(at / n), (at % n).min(at / n));
        packed[i + j * n - j * (j + 1) / 2].clone()
    })
}

fn pack(n: usize, matrix: &[f64], packed: &mut [f64]) {
    packed.iter_mut().zip(lower_triangle(n)).for_each(|(entry, (i, j))| *entry = matrix[i + j * n]);
}

fn square(items: Vec<Expr>) -> Tensor {
    Tensor::new(vec![items.len().isqrt(); 2], items)
}

fn inverse_items(items: &[Expr]) -> Vec<Expr> {
    let n = items.len().isqrt();
    unpack(&INVERSE.call(items, n * (n + 1) / 2)).collect()
}

/// The matrix that this is the whole inverse of.
fn inverted(matrix: &Tensor) -> Option<Tensor> {
    let original = INVERSE.arguments_of(matrix.first()).filter(|items| items.len() == matrix.items.len())?;
    (inverse_items(original) == matrix.items).then(|| square(original.to_vec()))
}

static LN_DET: Numeric = Numeric::new("ln det", |matrix, result| {
    let n = matrix.len().isqrt();
    result[0] = cholesky(matrix).map_or(f64::NAN, |factor| dense::ln_det_from_cholesky(n, &factor));
})
.with_adjoints(|matrix, _, adjoint| inverse_items(matrix).iter().map(|entry| entry * &adjoint[0]).collect());

/// Gives the lower triangle.
static INVERSE: Numeric = Numeric::new("inverse", |matrix, packed| {
    let Some(factor) = cholesky(matrix) else { return packed.fill(f64::NAN) };
    let (n, mut inverse) = (matrix.len().isqrt(), scratch(matrix.len()));
    dense::inverse_from_cholesky(n, &factor, &mut inverse);
    pack(n, &inverse, packed);
})
.with_adjoints(|_, inverse, adjoints| {
    unpack(&INVERSE_ADJOINT.call(&[inverse, adjoints].concat(), inverse.len())).collect()
});

/// `-Y G Y`, from the lower triangle of the inverse `Y` and the adjoints of that triangle.
static INVERSE_ADJOINT: Numeric = Numeric::new("inverse adjoint", |args, packed| {
    let (inverse, adjoints) = args.split_at(packed.len());
    let (inverse, mut adjoints): (Scratch, Scratch) = (unpack(inverse).collect(), unpack(adjoints).collect());
    let (n, mut product) = (inverse.len().isqrt(), scratch(inverse.len()));
    for (at, adjoint) in adjoints.iter_mut().enumerate() {
        *adjoint *= if at % (n + 1) == 0 { -1.0 } else { -0.5 };
    }
    dense::matmul(n, n, n, &inverse, &adjoints, &mut product);
    dense::matmul(n, n, n, &product, &inverse, &mut adjoints);
    pack(n, &adjoints, packed);
});

static EXPONENTIAL: Numeric = Numeric::new("matrix exponential", |matrix, result| {
    if !dense::matrix_exp(matrix.len().isqrt(), matrix, result) {
        result.fill(f64::NAN);
    }
})
.with_adjoints(|matrix, _, adjoints| EXPONENTIAL_ADJOINT.call(&[matrix, adjoints].concat(), matrix.len()));

/// The upper right block of the exponential of `[A', G; 0, A']`, which is linear in the adjoints `G`.
static EXPONENTIAL_ADJOINT: Numeric = Numeric::new("matrix exponential adjoint", |args, result| {
    let ((matrix, adjoints), n) = (args.split_at(result.len()), result.len().isqrt());
    let size = adjoints.iter().fold(f64::MIN_POSITIVE, |size, adjoint| adjoint.abs().max(size));
    let (mut blocks, mut exponential) = (scratch(4 * n * n), scratch(4 * n * n));
    let cells = || (0..n).flat_map(|j| (0..n).map(move |i| (i, j)));
    for (i, j) in cells() {
        blocks[i + j * 2 * n] = matrix[j + i * n];
        blocks[n + i + (n + j) * 2 * n] = matrix[j + i * n];
        blocks[i + (n + j) * 2 * n] = adjoints[i + j * n] / size;
    }
    let size = if dense::matrix_exp(2 * n, &blocks, &mut exponential) { size } else { f64::NAN };
    cells().for_each(|(i, j)| result[i + j * n] = size * exponential[i + (n + j) * 2 * n]);
});

fn eigen(matrix: &[f64]) -> Option<(Vec<f64>, Vec<f64>)> {
    dense::symmetric_eigen(matrix.len().isqrt(), &symmetrised(matrix)?)
}

static EIGENVALUES: Numeric = Numeric::new("eigenvalues", |matrix, values| match eigen(matrix) {
    Some((found, _)) => values.copy_from_slice(&found),
    None => values.fill(f64::NAN),
})
.with_adjoints(|matrix, _, adjoints| EIGENVALUES_ADJOINT.call(&[matrix, adjoints].concat(), matrix.len()));

/// `V diag(adjoints) V'`, where `V` holds the eigenvectors.
static EIGENVALUES_ADJOINT: Numeric = Numeric::new("eigenvalues adjoint", |args, result| {
    let (matrix, adjoints) = args.split_at(result.len());
    let (n, Some((_, vectors))) = (adjoints.len(), eigen(matrix)) else { return result.fill(f64::NAN) };
    for (at, entry) in result.iter_mut().enumerate() {
        *entry = vectors.chunks(n).zip(adjoints).map(|(v, adjoint)| adjoint * v[at % n] * v[at / n]).sum();
    }
});
