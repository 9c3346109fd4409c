//! Findings per 10,000 words, for each group of stories and each kind of slip.

use crate::checks;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

const PER: f64 = 10_000.0;
const Z: f64 = 1.96;

pub(crate) struct Summary {
    field: String,
    groups: BTreeMap<String, Group>,
}

/// Rates are of whole stories only. Sums are kept and not stories, so a million take no room.
#[derive(Default)]
struct Group {
    statuses: BTreeMap<String, usize>,
    stories: usize,
    words: f64,
    words_squared: f64,
    /// By kind: the sums of the findings, of their squares, and of findings times words.
    kinds: BTreeMap<&'static str, [f64; 3]>,
}

impl Group {
    /// Wilson's interval for a count, widened as far as findings cluster in some stories.
    fn rate(&self, [count, squares, products]: [f64; 3]) -> [f64; 3] {
        let rate = count / self.words.max(1.0);
        let spread = ((squares - 2.0 * rate * products + rate * rate * self.words_squared) / count.max(1.0)).max(1.0);
        let (middle, half) = (count + spread * Z * Z / 2.0, Z * (spread * count + (spread * Z).powi(2) / 4.0).sqrt());
        [count, (middle - half).max(0.0), middle + half].map(|count| count * PER / self.words.max(1.0))
    }
}

impl Summary {
    /// `field` of each record names its group.
    pub(super) fn new(field: &str) -> Self {
        Self { field: field.into(), groups: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, result: &Value) {
        let name = match &result[&self.field] {
            Value::Null => "(none)".into(),
            value => value.as_str().map_or_else(|| value.to_string(), String::from),
        };
        let (group, status) = (self.groups.entry(name).or_default(), result["status"].as_str().unwrap_or_default());
        *group.statuses.entry(status.into()).or_default() += 1;
        let (Some(words), Some(findings), "clean" | "findings") =
            (result["words"].as_f64(), result["findings"].as_array(), status)
        else {
            return;
        };
        (group.stories, group.words, group.words_squared) =
            (group.stories + 1, group.words + words, group.words_squared + words * words);
        let kinds = checks::ALL
            .iter()
            .map(|check| (check.kind, findings.iter().filter(|one| one["check"] == check.name).count()));
        for (kind, count) in kinds.chain([("all", findings.len())]) {
            let (sums, count) = (group.kinds.entry(kind).or_default(), count as f64);
            *sums = [sums[0] + count, sums[1] + count * count, sums[2] + count * words];
        }
    }

    pub fn has(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.groups.values().flat_map(|group| group.statuses.keys()).any(|status| is_wanted(status))
    }

    pub fn csv(&self) -> csv::Result<Vec<u8>> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record([
            "group",
            "kind",
            "stories",
            "left_out",
            "words",
            "findings",
            "per_10000_words",
            "low_95",
            "high_95",
        ])?;
        for (name, group) in &self.groups {
            // A spreadsheet would run such a cell as a formula.
            let name =
                if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.clone() };
            let left_out = group.statuses.values().sum::<usize>() - group.stories;
            for (kind, sums) in &group.kinds {
                let [rate, low, high] = group.rate(*sums).map(|rate| format!("{rate:.2}"));
                table.serialize((
                    &name,
                    kind,
                    group.stories,
                    left_out,
                    group.words as u64,
                    sums[0] as u64,
                    rate,
                    low,
                    high,
                ))?;
            }
            if group.kinds.is_empty() {
                table.serialize((&name, "all", 0, left_out, 0, 0, "", "", ""))?;
            }
        }
        table.into_inner().map_err(|cause| cause.into_error().into())
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (name, group) in &self.groups {
            let statuses: Vec<String> =
                group.statuses.iter().map(|(status, count)| format!("{count} {status}")).collect();
            writeln!(out, "{} {}: {}", self.field, name.replace(char::is_control, " "), statuses.join(", "))?;
            for (kind, sums) in group.kinds.iter().filter(|(kind, sums)| sums[0] > 0.0 || **kind == "all") {
                let [rate, low, high] = group.rate(*sums);
                writeln!(out, "   {kind:<12}{rate:>8.2} per 10,000 words (95%: {low:.2} to {high:.2})")?;
            }
        }
        Ok(())
    }
}
