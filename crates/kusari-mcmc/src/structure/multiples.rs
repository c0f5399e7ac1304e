//! Finds the outputs that are data times one and the same scalar, as all of `tau X'X` is.

use kusari_expr::{Expr, Index, Output};
use kusari_math::sparse::Makeup;

/// Looking for more distinct scalars than this costs more than it saves.
const MOST_SCALARS: usize = 64;

pub(crate) struct Multiples {
    scalars: Vec<Expr>,
    /// In order of position, each scalar's number and its coefficient there.
    terms: Vec<(usize, f64)>,
    positions: Vec<u32>,
    /// What is no such multiple.
    others: Vec<Output>,
    is_irregular: Vec<bool>,
}

impl Multiples {
    pub fn new(outputs: Vec<Output>) -> Self {
        let (mut scalars, mut entries, mut others) = (Vec::<Expr>::new(), Vec::new(), Vec::new());
        let mut is_irregular =
            vec![false; outputs.iter().map(|output| output.positions.end()).max().unwrap_or(0)];
        for Output { value, positions } in outputs {
            let mut rest = Vec::new();
            for (scale, term) in value.terms(|_| true) {
                let parts = term.factors();
                let (scale, scalar) = match parts.uniform.terms(|_| true).as_slice() {
                    [(_, constant)] if constant.is_known() => (scale * &parts.uniform, 1.0.into()),
                    [(inner, scalar)] => ((scale * inner).into(), scalar.clone()),
                    _ => (scale.into(), parts.uniform),
                };
                let which = scalars.iter().position(|known| *known == scalar).unwrap_or(scalars.len());
                if parts.rest.is_constant(1.0) && which < MOST_SCALARS {
                    scalars.extend((which == scalars.len()).then_some(scalar));
                    let data = scale * parts.data;
                    entries.extend(
                        positions
                            .iter()
                            .enumerate()
                            .filter_map(|(row, &at)| Some((at, which, data.known_at(row)?))),
                    );
                } else {
                    rest.push(scale * scalar * (parts.data * parts.rest));
                }
            }
            positions.iter().for_each(|&at| is_irregular[at as usize] |= !rest.is_empty());
            others.push(Output { value: rest.into_iter().sum(), positions });
        }
        entries.sort_by_key(|&(position, which, _)| (position, which));
        let cells = entries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let cells = cells.map(|cell| (cell[0].0, (cell[0].1, cell.iter().map(|entry| entry.2).sum::<f64>())));
        let (positions, terms) = cells.filter(|(_, (_, coefficient))| *coefficient != 0.0).unzip();
        Self { scalars, terms, positions, others, is_irregular }
    }

    /// What is added at a position, unless some of it is no multiple.
    pub fn at(&self, position: usize) -> Option<Makeup<'_>> {
        let start = |position: usize| self.positions.partition_point(|&other| (other as usize) < position);
        (self.is_irregular.get(position) != Some(&true))
            .then(|| &self.terms[start(position)..start(position + 1)])
    }

    /// The same outputs, with one vector for each scalar.
    pub fn merged(self) -> Vec<Output> {
        let mut vectors = vec![(Vec::new(), Vec::new()); self.scalars.len()];
        for (position, (which, coefficient)) in self.positions.into_iter().zip(self.terms) {
            vectors[which].extend([(position, coefficient)]);
        }
        let vectors = self.scalars.iter().zip(vectors).filter(|(_, (positions, _))| !positions.is_empty());
        let multiples = vectors.map(|(scalar, (positions, data))| Output {
            value: scalar * Expr::data(&data),
            positions: Index::new(positions),
        });
        self.others.into_iter().chain(multiples).collect()
    }
}
