//! The value of a BUGS expression: an array of symbolic numbers.

use kusari_expr::Expr;

/// An array in column-major order. Dimensions of extent 1 are dropped, so a scalar has none.
#[derive(Clone, Debug)]
pub struct Tensor {
    pub dims: Vec<usize>,
    pub items: Vec<Expr>,
    /// The items are a whole Dirichlet node, so that weights need no normalising.
    pub sums_to_one: bool,
    /// A vector that came from `t`, and so is no column.
    pub is_row: bool,
}

impl Tensor {
    pub fn new(mut dims: Vec<usize>, items: Vec<Expr>) -> Self {
        assert_eq!(dims.iter().product::<usize>(), items.len());
        dims.retain(|&extent| extent != 1);
        Self { dims, items, sums_to_one: false, is_row: false }
    }

    pub fn scalar(item: Expr) -> Self {
        Self::new(Vec::new(), vec![item])
    }

    pub fn vector(items: Vec<Expr>) -> Self {
        Self::new(vec![items.len()], items)
    }

    pub fn is_scalar(&self) -> bool {
        self.items.len() == 1
    }

    /// The first item: all there is of a scalar.
    pub fn first(&self) -> &Expr {
        &self.items[0]
    }

    pub fn sum(&self) -> Expr {
        if self.sums_to_one { 1.0.into() } else { self.items.iter().cloned().sum() }
    }

    /// The same shape with `f` of each item.
    pub fn map(&self, f: impl FnMut(&Expr) -> Expr) -> Self {
        Self { is_row: self.is_row, ..Self::new(self.dims.clone(), self.items.iter().map(f).collect()) }
    }

    /// The items as numbers, if all are constants.
    pub fn constants(&self) -> Option<Vec<f64>> {
        self.items.iter().map(Expr::as_constant).collect()
    }

    pub(crate) fn is_known(&self) -> bool {
        self.items.iter().all(Expr::is_known)
    }

    /// Refuses all but a scalar. `role` names the argument in the message.
    pub(crate) fn expect_scalar(&self, role: &str) -> Result<(), String> {
        if self.is_scalar() { Ok(()) } else { Err(self.mismatch(role, "a scalar")) }
    }

    /// Refuses all but scalars, and gives the dims of one.
    pub(crate) fn expect_scalars(args: &[Tensor], roles: &[&str]) -> Result<Vec<usize>, String> {
        args.iter().zip(roles).try_for_each(|(arg, role)| arg.expect_scalar(role)).map(|()| Vec::new())
    }

    /// The length of a vector, which may be 1.
    pub(crate) fn expect_vector(&self, role: &str) -> Result<usize, String> {
        let is_vector = self.dims.len() <= 1 && !self.items.is_empty();
        if is_vector { Ok(self.items.len()) } else { Err(self.mismatch(role, "a vector")) }
    }

    /// The side of a square matrix, which may be 1.
    pub(crate) fn expect_square(&self, role: &str) -> Result<usize, String> {
        match self.dims[..] {
            [] => Ok(1),
            [rows, columns] if rows == columns && rows > 0 => Ok(rows),
            _ => Err(self.mismatch(role, "a square matrix")),
        }
    }

    /// Refuses all but the shape that the argument named `other` calls for.
    pub(crate) fn expect_dims(&self, role: &str, dims: &[usize], other: &str) -> Result<(), String> {
        let dims = Self::squeeze(dims);
        let wanted = || format!("{} to match the {other}", Self::describe(&dims));
        if self.dims == dims { Ok(()) } else { Err(self.mismatch(role, &wanted())) }
    }

    fn mismatch(&self, role: &str, wanted: &str) -> String {
        format!("the {role} must be {wanted}, not {}", Self::describe(&self.dims))
    }

    /// Drops the extents of 1.
    pub fn squeeze(dims: &[usize]) -> Vec<usize> {
        dims.iter().copied().filter(|&extent| extent != 1).collect()
    }

    /// The shape that arguments share, scalars aside.
    pub fn common_dims<'a>(shapes: impl Iterator<Item = &'a [usize]>) -> Result<Vec<usize>, String> {
        let mut shapes = shapes.filter(|dims| !dims.is_empty());
        let dims = shapes.next().unwrap_or_default().to_vec();
        let Some(other) = shapes.find(|other| **other != dims) else { return Ok(dims) };
        let (first, second) = (Self::describe(&dims), Self::describe(other));
        Err(format!("the arguments must have one shape or be scalars, but they are {first} and {second}"))
    }

    /// Item `i` of each argument, with scalars recycled.
    pub(crate) fn across(args: &[Tensor], i: usize) -> Vec<Expr> {
        args.iter().map(|arg| arg.items[if arg.is_scalar() { 0 } else { i }].clone()).collect()
    }

    /// Applies `f` element by element.
    pub(crate) fn elementwise(args: &[Tensor], f: impl Fn(&[Expr]) -> Expr) -> Result<Self, String> {
        let dims = Self::common_dims(args.iter().map(|arg| arg.dims.as_slice()))?;
        let items = (0..dims.iter().product()).map(|i| f(&Self::across(args, i))).collect();
        Ok(Self { is_row: args.iter().any(|arg| arg.is_row), ..Self::new(dims, items) })
    }

    /// The items of all the arguments, in order.
    pub(crate) fn flatten(args: &[Tensor]) -> Vec<Expr> {
        args.iter().flat_map(|arg| &arg.items).cloned().collect()
    }

    /// The shape in words, such as "a 2 x 3 array".
    pub fn describe(dims: &[usize]) -> String {
        match dims {
            [] => "a scalar".into(),
            [len] => format!("a vector of length {len}"),
            _ => format!("a {} array", dims.iter().map(usize::to_string).collect::<Vec<_>>().join(" x ")),
        }
    }
}
