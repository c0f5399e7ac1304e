//! A run's chains as one block of bytes, to send to another process.
//!
//! One line of JSON comes first. The attached files follow, and then each chain's state and rows.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use super::{Counts, Destination, FORMAT_VERSION, Group, Run, Store, folder};
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
struct Header {
    manifest: Manifest,
    /// Each chain's warm-up draws, kept draws and bytes of state, if it has a checkpoint.
    checkpoints: Vec<Option<[usize; 3]>>,
}

impl Run {
    /// The chains at these positions up to their checkpoints, without any view or added group.
    pub fn pack(&self, chains: Range<usize>) -> Result<Vec<u8>> {
        let numbers = self.metadata().chains.get(chains.clone());
        let numbers = numbers.ok_or_else(|| Error::Invalid(format!("there are no chains {chains:?}")))?;
        let spec = self.spec(numbers.to_vec())?;
        let checkpoints = self.checkpoints[chains.clone()].iter().map(|checkpoint| {
            checkpoint.as_ref().map(|saved| [saved.counts.warmup, saved.counts.draws, saved.state.len()])
        });
        let mut bytes =
            folder::json(&Header { manifest: spec.manifest(), checkpoints: checkpoints.collect() });
        bytes.push(b'\n');
        spec.attachments.values().for_each(|file| bytes.extend(file));
        for chain in chains {
            let Some(checkpoint) = &self.checkpoints[chain] else { continue };
            bytes.extend(&checkpoint.state);
            for group in Group::STREAMED {
                self.stored(group, checkpoint.counts).for_each_row(chain, |_, row| -> Result<()> {
                    bytes.extend(row.iter().flat_map(|value| value.to_le_bytes()));
                    Ok(())
                })?;
            }
        }
        Ok(bytes)
    }

    /// The run that [`Self::pack`] wrote, in temporary storage.
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        let unreadable = || Error::Invalid("these bytes are not a run of this version of kusari".into());
        let end = bytes.iter().position(|&byte| byte == b'\n').ok_or_else(unreadable)?;
        let Header { manifest, checkpoints } =
            serde_json::from_slice(&bytes[..end]).map_err(|_| unreadable())?;
        manifest.validate()?;
        if manifest.format != FORMAT_VERSION || checkpoints.len() != manifest.metadata.chains.len() {
            return Err(unreadable());
        }
        let mut rest = &bytes[end + 1..];
        let mut take = |count: usize| rest.split_off(..count).ok_or_else(unreadable);
        let mut attachments = BTreeMap::new();
        for (name, entry) in &manifest.files {
            attachments.insert(name.clone(), take(entry.bytes)?.to_vec());
        }
        let (store, writers) = Store::create(&Destination::ROOMY, &manifest.spec(attachments))?;
        let mut row = Vec::new();
        for (mut writer, checkpoint) in writers.into_iter().zip(checkpoints) {
            let Some([warmup, draws, state]) = checkpoint else { continue };
            let state = take(state)?;
            for (group, rows) in writer.streams() {
                let width = manifest.groups[&group].variables.width();
                for _ in 0..store.contents.draws(group, Counts { warmup, draws }) {
                    row.clear();
                    row.extend(take(8 * width)?.as_chunks().0.iter().copied().map(f64::from_le_bytes));
                    rows.push(&row)?;
                }
            }
            writer.checkpoint(state)?;
        }
        Ok(store.run())
    }
}
