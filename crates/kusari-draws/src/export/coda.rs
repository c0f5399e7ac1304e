//! CODA: the text files that JAGS writes and R's `coda` package reads.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::{BUFFER_BYTES, push_count, push_number};
use crate::{Draws, Error, Result};

/// Writes `{stem}index.txt` and `{stem}chain1.txt`, `{stem}chain2.txt`, ..., and returns their paths.
pub fn write_coda(draws: &Draws, stem: &Path) -> Result<Vec<PathBuf>> {
    let len = draws.per_chain();
    if len == 0 {
        return Err(Error::NoDraws);
    }
    let path = |ending: &str| {
        let mut path = stem.as_os_str().to_owned();
        path.push(ending);
        PathBuf::from(path)
    };
    let line = |(i, name)| format!("{name} {} {}\n", i * len + 1, (i + 1) * len);
    let index: String = draws.layout().scalar_names().enumerate().map(line).collect();
    let mut paths = vec![path("index.txt")];
    fs::write(&paths[0], index).map_err(Error::at(&paths[0]))?;
    for chain in 0..draws.chains() {
        let path = path(&format!("chain{}.txt", chain + 1));
        write_chain(draws, chain, &path)?;
        paths.push(path);
    }
    Ok(paths)
}

fn write_chain(draws: &Draws, chain: usize, path: &Path) -> Result<()> {
    let mut file = File::create(path).map_err(Error::at(path))?;
    let mut text = Vec::new();
    draws.for_each_column(0..draws.layout().width(), chain..chain + 1, |_, _, values| -> Result<()> {
        for (draw, &value) in values.iter().enumerate() {
            push_count(&mut text, draws.iteration(draw));
            text.extend_from_slice(b"  ");
            push_number(&mut text, value);
            text.push(b'\n');
            if text.len() >= BUFFER_BYTES {
                file.write_all(&text).map_err(Error::at(path))?;
                text.clear();
            }
        }
        Ok(())
    })?;
    file.write_all(&text).map_err(Error::at(path))
}
