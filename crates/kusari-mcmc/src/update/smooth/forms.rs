//! Programs that agree wherever their results are finite, of which the last is right everywhere.

use kusari_expr::{Machine, Planes, Program};

#[derive(Clone)]
pub(super) struct Forms {
    /// Tried first.
    hasty: Vec<Machine>,
    exact: Machine,
}

impl Forms {
    pub fn new(programs: impl Iterator<Item = Program>) -> Self {
        let mut hasty: Vec<Machine> = programs.map(|program| program.machine()).collect();
        let exact = hasty.pop().expect("a density has a form");
        hasty.retain(|machine| machine.cost() < exact.cost());
        Self { hasty, exact }
    }

    pub fn cost(&self) -> f64 {
        self.hasty.first().unwrap_or(&self.exact).cost()
    }

    pub fn prepare(&mut self, planes: &Planes) {
        self.hasty.iter_mut().chain([&mut self.exact]).for_each(|machine| machine.prepare(planes));
    }

    #[inline]
    pub fn run(&mut self, planes: &Planes, results: &mut [f64]) {
        let succeeds = |machine: &mut Machine| {
            machine.run(planes, results);
            results.iter().all(|result| result.is_finite())
        };
        if !self.hasty.iter_mut().any(succeeds) {
            self.exact.run(planes, results);
        }
    }
}
