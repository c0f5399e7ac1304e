//! The Zarr v3 metadata and coordinates through which ArviZ sees a run folder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde_json::{Map, Value, json};

use super::array::{Array, Axis};
use super::folder::{self, ZARR_JSON};
use super::medium::Medium;
use super::{Draws, FORMAT_VERSION, Group, Run};
use crate::{Error, Result, Variable};

const MAX_DRAW_NUMBERS_PER_CHUNK: usize = 1 << 16;

/// Remembers what it has published, so that only what changed is written again.
#[derive(Debug, Default)]
pub(super) struct Publisher {
    groups: BTreeMap<Group, Published>,
}

#[derive(Debug, Default)]
struct Published {
    draws: usize,
    /// The `zarr.json` of each node, by its path.
    nodes: Map<String, Value>,
}

impl Publisher {
    pub fn publish(&mut self, run: &Run) -> Result<()> {
        let Some(root) = run.contents.medium.folder() else { return Ok(()) };
        self.groups.retain(|&group, _| run.group(group).is_some());
        for draws in Group::ALL.iter().filter_map(|&group| run.group(group)) {
            let published = self.groups.entry(draws.table.group).or_default();
            if published.draws != draws.per_chain() {
                let nodes = &mut published.nodes;
                GroupFiles { root, medium: &run.contents.medium, draws: &draws, nodes }
                    .write(published.draws)?;
                published.draws = draws.per_chain();
            }
        }
        // Readers take every shape from this one file, so replacing it publishes all groups at once.
        let nodes: Map<_, _> = self.groups.values().flat_map(|group| group.nodes.clone()).collect();
        let mut node = group_node(json!({ "kusari_format": FORMAT_VERSION }));
        node["consolidated_metadata"] = json!({ "kind": "inline", "must_understand": false });
        node["consolidated_metadata"]["metadata"] = nodes.into();
        folder::replace(&root.join(ZARR_JSON), &folder::json(&node))
    }
}

struct GroupFiles<'a> {
    root: &'a Path,
    medium: &'a Medium,
    draws: &'a Draws,
    nodes: &'a mut Map<String, Value>,
}

impl GroupFiles<'_> {
    fn write(&mut self, already_published: usize) -> Result<()> {
        let table = &self.draws.table;
        let sampled = table.group != Group::ObservedData;
        let variables = table.layout.variables().iter().zip(&table.arrays);
        if already_published == 0 {
            let attributes = json!({
                "inference_library": "kusari",
                "inference_library_version": env!("CARGO_PKG_VERSION"),
                "sample_dims": if sampled { &["chain", "draw"][..] } else { &[] },
            });
            self.node(table.group.name().to_owned(), group_node(attributes))?;
            if sampled {
                self.numbers("chain", self.draws.metadata().chains.iter().map(|&chain| chain as usize))?;
            }
            for (variable, array) in variables.clone() {
                array.axes.iter().try_for_each(|axis| self.axis(variable, axis))?;
            }
        }
        if sampled {
            self.draw_numbers(already_published)?;
        }
        for (variable, array) in variables {
            self.node(self.key(&array.name), self.variable_node(variable, array, sampled))?;
        }
        Ok(())
    }

    fn variable_node(&self, variable: &Variable, array: &Array, sampled: bool) -> Value {
        let samples =
            [("chain", self.draws.chains(), 1), ("draw", self.draws.per_chain(), array.chunk_draws)];
        let samples = if sampled { &samples[..] } else { &[] };
        let own = array.axes.iter().map(|axis| (axis.name.as_str(), axis.len, axis.len));
        let dims: Vec<_> = samples.iter().copied().chain(own).collect();
        let mut codecs = vec![raw_codec()];
        if array.axes.len() > 1 {
            let order: Vec<_> = (0..samples.len()).chain((samples.len()..dims.len()).rev()).collect();
            codecs.insert(0, json!({ "name": "transpose", "configuration": { "order": order } }));
        }
        let (data_type, fill) =
            if array.cell_bytes == 1 { ("bool", json!(false)) } else { ("float64", json!("NaN")) };
        let mut node = array_node(&dims, data_type, fill, &codecs);
        if array.name != variable.name() {
            node["attributes"]["long_name"] = variable.name().into();
        }
        node
    }

    fn axis(&mut self, variable: &Variable, axis: &Axis) -> Result<()> {
        let indices = (0..axis.len).map(|at| axis.indices.as_ref().map_or(at, |indices| indices[at]));
        match axis.dim.map(|dim| variable.labels(dim)) {
            Some(None) => self.numbers(&axis.name, indices.map(|index| index + 1)),
            Some(Some(labels)) => self.texts(&axis.name, indices.map(|index| labels[index].as_str())),
            None => {
                let position =
                    |stored| variable.indices(stored).map(|i| (i + 1).to_string()).collect::<Vec<_>>();
                self.texts(&axis.name, indices.map(|stored| position(stored).join(",")))
            }
        }
    }

    /// Whole chunks are written ahead of need, so that a longer run never changes one.
    fn draw_numbers(&mut self, already_published: usize) -> Result<()> {
        let (len, size) =
            (self.draws.per_chain(), self.draws.table.chunk_draws.min(MAX_DRAW_NUMBERS_PER_CHUNK));
        for chunk in already_published.div_ceil(size)..len.div_ceil(size) {
            let numbers = (chunk * size..(chunk + 1) * size).flat_map(|draw| (draw as i32 + 1).to_le_bytes());
            self.chunk("draw", chunk, &numbers.collect::<Vec<_>>())?;
        }
        self.node(self.key("draw"), array_node(&[("draw", len, size)], "int32", json!(0), &[raw_codec()]))
    }

    fn numbers(&mut self, name: &str, numbers: impl ExactSizeIterator<Item = usize>) -> Result<()> {
        let node = array_node(&[(name, numbers.len(), numbers.len())], "int64", json!(0), &[raw_codec()]);
        self.chunk(name, 0, &numbers.flat_map(|number| (number as i64).to_le_bytes()).collect::<Vec<_>>())?;
        self.node(self.key(name), node)
    }

    fn texts(&mut self, name: &str, texts: impl ExactSizeIterator<Item: AsRef<str>>) -> Result<()> {
        let codec = json!({ "name": "vlen-utf8", "configuration": {} });
        let node = array_node(&[(name, texts.len(), texts.len())], "string", json!(""), &[codec]);
        let mut bytes = (texts.len() as u32).to_le_bytes().to_vec();
        for text in texts {
            bytes.extend((text.as_ref().len() as u32).to_le_bytes());
            bytes.extend(text.as_ref().bytes());
        }
        self.chunk(name, 0, &bytes)?;
        self.node(self.key(name), node)
    }

    fn chunk(&self, name: &str, chunk: usize, bytes: &[u8]) -> Result<()> {
        let key = self.key(name);
        if chunk == 0 {
            folder::make_dir(&self.root.join(&key))?;
        }
        self.medium.write_at(&format!("{key}/c.{chunk}"), bytes.len(), 0, bytes)
    }

    fn node(&mut self, key: String, node: Value) -> Result<()> {
        let (path, text) = (self.root.join(&key).join(ZARR_JSON), folder::json(&node));
        // A new node needs no renaming: nothing refers to it until the root is replaced.
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                // Replacing a file can wait for the disk, and a reopened run has changed few.
                if folder::read(&path)?.as_ref() != Some(&text) {
                    folder::replace(&path, &text)?;
                }
            }
            created => created.and_then(|mut file| file.write_all(&text)).map_err(Error::at(&path))?,
        }
        self.nodes.insert(key, node);
        Ok(())
    }

    fn key(&self, name: &str) -> String {
        format!("{}/{name}", self.draws.table.group.name())
    }
}

fn group_node(attributes: Value) -> Value {
    json!({ "zarr_format": 3, "node_type": "group", "attributes": attributes })
}

fn raw_codec() -> Value {
    json!({ "name": "bytes", "configuration": { "endian": "little" } })
}

/// `dims` holds each dimension's name, length and chunk length.
fn array_node(dims: &[(&str, usize, usize)], data_type: &str, fill: Value, codecs: &[Value]) -> Value {
    let (names, shape, chunk_shape): (Vec<_>, Vec<_>, Vec<_>) = dims.iter().copied().collect();
    json!({
        "zarr_format": 3,
        "node_type": "array",
        "shape": shape,
        "data_type": data_type,
        "chunk_grid": { "name": "regular", "configuration": { "chunk_shape": chunk_shape } },
        "chunk_key_encoding": { "name": "default", "configuration": { "separator": "." } },
        "fill_value": fill,
        "codecs": codecs,
        "attributes": {},
        "dimension_names": names,
    })
}
