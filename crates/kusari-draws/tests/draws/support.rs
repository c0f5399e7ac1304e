//! Seeded draws, and runs that hold them.

use kusari_draws::{ChainWriter, Destination, Layout, Metadata, Run, RunSpec, Store, Summary, Variable};

/// Autoregressive chains with steps of sd 1, laid chain after chain. `make_reference.py` makes the same doubles.
pub fn series(seed: u64, chains: usize, draws: usize, correlation: f64) -> Vec<f64> {
    let (mut state, mut value) = (seed, 0.0);
    let next = |i: usize| {
        value *= if i.is_multiple_of(draws) { 0.0 } else { correlation };
        for _ in 0..3 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            value += 2.0 * ((state >> 11) as f64 / (1u64 << 53) as f64) - 1.0;
        }
        value
    };
    (0..chains * draws).map(next).collect()
}

pub fn layout(variables: impl Into<Vec<Variable>>) -> Layout {
    Layout::new(variables.into()).unwrap()
}

pub fn spec(variables: impl Into<Vec<Variable>>, chains: usize, draws: usize) -> RunSpec {
    RunSpec::new(Metadata::new(7, chains as u32).unwrap(), layout(variables), draws)
}

/// A temporary store with one column of draws for each scalar of the variables.
pub fn store_of(variables: impl Into<Vec<Variable>>, chains: usize, columns: &[Vec<f64>]) -> Store {
    let draws = columns[0].len() / chains;
    let (store, writers) = Store::create(&Destination::default(), &spec(variables, chains, draws)).unwrap();
    for (chain, mut writer) in writers.into_iter().enumerate() {
        for draw in chain * draws..(chain + 1) * draws {
            writer.push(&columns.iter().map(|column| column[draw]).collect::<Vec<_>>(), &[]).unwrap();
        }
        writer.flush().unwrap();
    }
    store
}

/// A run of the single scalar `x`.
pub fn run_of(chains: usize, x: Vec<f64>) -> Run {
    store_of([Variable::new("x", &[])], chains, &[x]).run()
}

pub fn summary_of(chains: usize, x: Vec<f64>) -> Summary {
    Summary::of(&run_of(chains, x), 400.0, 1).unwrap()
}

/// A value that tells where it was written.
pub fn cell(chain: u32, draw: usize, column: usize) -> f64 {
    f64::from(chain) * 1e9 + draw as f64 * 1e4 + column as f64
}

/// Writes cells until the chain has `draws` draws.
pub fn fill(writer: &mut ChainWriter, width: usize, draws: usize) {
    for draw in writer.counts().draws..draws {
        let row: Vec<_> = (0..width).map(|column| cell(writer.number(), draw, column)).collect();
        writer.push(&row, &[]).unwrap();
    }
}

/// Checks that a run holds what `fill` wrote, by rows and by columns.
pub fn assert_filled(run: &Run, draws: usize) {
    let posterior = run.posterior();
    assert_eq!(posterior.per_chain(), draws);
    let expected = |chain: usize, draw, column| {
        cell(run.metadata().chains[chain], posterior.draw_number(draw) - 1, column)
    };
    for chain in 0..posterior.chains() {
        let mut rows = 0;
        let check = |draw, row: &[f64]| -> kusari_draws::Result<()> {
            assert!(row.iter().enumerate().all(|(column, &value)| value == expected(chain, draw, column)));
            rows += 1;
            Ok(())
        };
        posterior.for_each_row(chain, check).unwrap();
        assert_eq!(rows, draws);
    }
    let (width, chains) = (posterior.layout().width(), 0..posterior.chains());
    let some: Vec<_> =
        (0..width).filter(|&column| column < 500 && column % 3 != 1 || column + 1 == width).collect();
    let mut columns = some.iter();
    let check = |_: &Variable, _, values: &[f64]| -> kusari_draws::Result<()> {
        let column = *columns.next().unwrap();
        let written = chains.clone().flat_map(|chain| (0..draws).map(move |draw| (chain, draw)));
        assert!(written.map(|(chain, draw)| expected(chain, draw, column)).eq(values.iter().copied()));
        Ok(())
    };
    posterior.for_each_column(some.iter().copied(), chains.clone(), check).unwrap();
    assert_eq!(columns.next(), None);
    let mut end = 0;
    for (index, variable) in posterior.layout().variables().iter().enumerate() {
        end += variable.width();
        let last = posterior.columns(index, variable.width() - 1..variable.width()).unwrap();
        assert!(last.iter().enumerate().all(|(i, &value)| value == expected(i / draws, i % draws, end - 1)));
    }
}
