//! An update numbers its unknowns by their order among its slots. Those numbers are their sites.

use kusari_expr::{Index, Leaf};

/// The site that `leaf` reads on each of `rows` rows, among the sorted `slots`.
pub(crate) fn sites_of(leaf: &Leaf, rows: usize, slots: &[u32]) -> Index {
    let site = |row| slots.partition_point(|&slot| (slot as usize) < leaf.slots.at(row)) as u32;
    if leaf.slots.len() == rows { (0..rows).map(site).collect() } else { Index::new(vec![site(0); rows]) }
}
