//! Words to indices, with a guard against one group spelt in two ways.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::column::{Column, is_invisible, is_missing};
use crate::error::{Result, quote};
use crate::{Array, Dataset};

/// The search for typing slips compares all pairs, so it is kept to this many labels of this many bytes.
const MOST_COMPARED: usize = 200;

struct Group {
    label: String,
    first_row: usize,
}

/// The column as indices into its sorted labels.
pub(crate) fn index(column: &Column, data: &mut Dataset) -> Result<Array> {
    let mut groups: Vec<Group> = Vec::new();
    let mut by_spelling: HashMap<&str, usize> = HashMap::new();
    let mut by_likeness: HashMap<String, usize> = HashMap::new();
    // Until the labels are sorted, a value counts its group in order of appearance.
    let mut values = vec![f64::NAN; column.len];
    for (row, value) in values.iter_mut().enumerate() {
        let cell = column.cell(row);
        if let Some(&group) = by_spelling.get(cell) {
            *value = group as f64;
            continue;
        }
        if is_missing(cell) {
            continue;
        }
        let label: String = cell.nfc().collect();
        let group = *by_likeness.entry(likeness(cell)).or_insert(groups.len());
        match groups.get(group) {
            None => groups.push(Group { label, first_row: row }),
            Some(same) if same.label == label => {}
            Some(other) => {
                return Err(column.error(
                    row,
                    &format!("nearly matches {} {}", quote(&other.label), column.place(other.first_row)),
                    "spell them alike; if they are two groups, make them differ in their letters or digits",
                ));
            }
        }
        by_spelling.insert(cell, group);
        *value = group as f64;
    }
    warn_of_doubts(column, &groups, data);

    let mut order: Vec<usize> = (0..groups.len()).collect();
    order.sort_by_cached_key(|&group| groups[group].label.to_lowercase());
    let mut numbers = vec![0.0; groups.len()];
    order.iter().enumerate().for_each(|(rank, &group)| numbers[group] = (rank + 1) as f64);
    values.iter_mut().filter(|value| !value.is_nan()).for_each(|value| *value = numbers[*value as usize]);
    Ok(Array {
        labels: Some(order.iter().map(|&group| groups[group].label.clone()).collect()),
        ..Array::vector(values)
    })
}

/// What is left of a label without case, spacing, final punctuation, width and style of apostrophe or dash.
fn likeness(label: &str) -> String {
    let unify = |c| match c {
        '‘' | '’' => '\'',
        '‐'..='―' => '-',
        _ => c,
    };
    let label = label.trim_end_matches(['.', ',', ';', '。']);
    label.nfkc().filter(|&c| !is_invisible(c) && c != '_').map(unify).flat_map(char::to_lowercase).collect()
}

fn warn_of_doubts(column: &Column, groups: &[Group], data: &mut Dataset) {
    let starts_as_number = |group: &Group| group.label.trim_start_matches('-').starts_with(char::is_numeric);
    if groups.iter().all(starts_as_number) {
        data.warn(format!(
            "{} holds text such as {}, so it is read as groups numbered 1 to {}, not as amounts or dates",
            quote(column.name),
            quote(&groups[0].label),
            groups.len()
        ));
    } else if let Some((first, second)) = likely_slip(groups) {
        data.warn(format!(
            "{} and {} {} are one letter apart, and are read as two groups",
            column.describe(first.first_row),
            quote(&second.label),
            column.place(second.first_row)
        ));
    }
}

/// Two words that are one edit apart, other than in a final code as in `plot A` and `plot B`.
fn likely_slip(groups: &[Group]) -> Option<(&Group, &Group)> {
    let is_word = |group: &&Group| {
        let last_word = group.label.rsplit([' ', '_', '-', '.']).next().unwrap_or("");
        last_word.chars().count() >= 4
            && group.label.len() <= MOST_COMPARED
            && !group.label.contains(char::is_numeric)
    };
    let words: Vec<&Group> = groups.iter().filter(is_word).take(MOST_COMPARED).collect();
    words.iter().enumerate().find_map(|(position, &first)| {
        let near = |second: &&&Group| strsim::osa_distance(&first.label, &second.label) == 1;
        words[position + 1..].iter().find(near).map(|&second| (first, second))
    })
}
