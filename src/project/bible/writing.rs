//! Brings a bible up to date. Whatever the writer has changed or commented on stays as it is.

use super::entries::{self, Entry};
use super::{Bible, Character, Edit};
use crate::manuscript::as_prose;
use crate::project::{list, rewrite, set, tables};
use crate::story::Story;
use crate::{Error, Result};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use toml_edit::{ArrayOfTables, DocumentMut, RawString, Table, value};

/// `cited` are the sentences that findings quote.
pub(crate) fn write(path: &Path, story: &Story, cited: &HashSet<usize>, edit: Option<Edit>) -> Result<()> {
    rewrite(path, |text| {
        let bible = Bible::parse(&path.to_string_lossy(), text.unwrap_or_else(|| include_str!("heading.txt").into()))?;
        let mut file: DocumentMut = bible.text.parse().map_err(|cause| Error::unwritable(path, &cause))?;
        characters(tables(&mut file, "character"), &bible, story, entries::of(story, cited));
        scenes(tables(&mut file, "scene"), &bible, story);
        edit.map_or(Ok(()), |edit| edit.apply(tables(&mut file, "character")))?;
        in_order(&mut file, &mut 0);
        Ok(file.to_string())
    })
}

/// Tables are written by their old positions, which would part a new fact from its character.
fn in_order(table: &mut Table, position: &mut isize) {
    table.set_position(*position);
    *position += 1;
    for (_, item) in table.iter_mut() {
        item.as_array_of_tables_mut()
            .into_iter()
            .flat_map(ArrayOfTables::iter_mut)
            .for_each(|inner| in_order(inner, position));
        item.as_table_mut().into_iter().for_each(|inner| in_order(inner, position));
    }
}

fn has_comment(table: &Table) -> bool {
    let keys = table.iter().filter_map(|(key, _)| Some(table.key(key)?.leaf_decor()));
    let values = || table.iter().filter_map(|(_, item)| item.as_value());
    let inner = || values().filter_map(|value| value.as_array());
    let decors = keys.chain(values().chain(inner().flatten()).map(|value| value.decor())).chain([table.decor()]);
    let spaces = decors
        .flat_map(|decor| [decor.prefix(), decor.suffix()])
        .flatten()
        .chain(inner().map(|array| array.trailing()));
    spaces.filter_map(RawString::as_str).any(|space| space.contains('#'))
}

fn characters(all: &mut ArrayOfTables, bible: &Bible, story: &Story, entries: Vec<Entry>) {
    let mut entries: Vec<Option<Entry>> = entries.into_iter().map(Some).collect();
    let mut old: Vec<(Table, &Character, Option<Entry>)> = std::mem::take(all)
        .into_iter()
        .zip(&bible.characters)
        .map(|(table, character)| (table, character, None))
        .collect();
    // After a merge two tables name one character, and the writer's has the first claim.
    for is_first in [true, false] {
        for (_, character, entry) in old.iter_mut().filter(|(_, character, _)| character.is_the_writers() == is_first) {
            let is_it = |entry: &mut Entry| character.names().any(|name| story.cast.called(name) == Some(entry.who));
            *entry = entries.iter_mut().find_map(|entry| entry.take_if(is_it));
        }
    }
    for (mut table, character, entry) in old {
        let is_kept = character.is_the_writers() || has_comment(&table);
        if let Some(entry) = entry.as_ref().filter(|_| !is_kept) {
            set_names(&mut table, entry);
        }
        let name = entry.as_ref().filter(|_| !is_kept).map_or(&character.name[..], |entry| entry.name);
        let facts = tables(&mut table, "fact");
        update_facts(facts, name, Some(character), entry.as_ref(), story);
        if is_kept || entry.is_some() || !facts.is_empty() {
            all.push(table);
        }
    }
    for entry in entries.into_iter().flatten() {
        let mut table = Table::new();
        set_names(&mut table, &entry);
        update_facts(tables(&mut table, "fact"), entry.name, None, Some(&entry), story);
        all.push(table);
    }
}

fn set_names(table: &mut Table, entry: &Entry) {
    table["name"] = value(entry.name);
    table["aliases"] = list(&entry.aliases);
    table["read"] = list(&[&[entry.name], &entry.aliases[..]].concat());
}

/// `name` is the character's as the file will have it.
fn update_facts(all: &mut ArrayOfTables, name: &str, old: Option<&Character>, entry: Option<&Entry>, story: &Story) {
    let mut kept: Vec<((&str, Option<usize>), Table)> = Vec::new();
    let mut listed = HashSet::new();
    for (mut table, (fact, of)) in
        std::mem::take(all).into_iter().zip(old.iter().flat_map(|of| of.facts.iter().zip(std::iter::repeat(of))))
    {
        if fact.is_the_writers(of) || has_comment(&table) {
            // A character who is renamed must not seem to have been given another's facts.
            if let Some([_, attribute, read]) = fact.read.as_ref().filter(|_| !fact.is_corrected(of) && name != of.name)
            {
                set(&mut table, "read", list(&[name, attribute, read]));
            }
            listed.insert((fact.attribute.clone(), fact.value().to_lowercase(), as_prose(&fact.quote)));
            let quote = as_prose(&fact.quote);
            kept.push(((&fact.attribute, (0..story.len()).find(|&at| story.text(at) == quote)), table));
        }
    }
    for (attribute, told, fact) in entry.iter().flat_map(|entry| &entry.facts) {
        let passage = story.manuscript.passage(fact.sentence);
        let is_new = listed.insert((attribute.clone(), told.to_lowercase(), as_prose(&passage.quote)));
        if is_new && !story.is_the_writers(fact) {
            let mut table =
                Table::from_iter([("attribute", attribute), ("value", told), ("chapter", &passage.chapter)]);
            table["quote"] = value(on_one_line(&passage.quote));
            table["read"] = list(&[name, attribute, told]);
            kept.push(((attribute, Some(fact.sentence)), table));
        }
    }
    kept.sort_by_key(|(place, _)| *place);
    all.extend(kept.into_iter().map(|(_, table)| table));
}

fn on_one_line(quote: &str) -> String {
    quote.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn scenes(all: &mut ArrayOfTables, bible: &Bible, story: &Story) {
    let (mut found, mut lost): (HashMap<usize, Vec<Table>>, _) = (HashMap::new(), Vec::new());
    for (table, scene) in std::mem::take(all).into_iter().zip(&bible.scenes) {
        if scene.is_the_writers() || has_comment(&table) {
            scene.find(&story.manuscript).map_or(&mut lost, |place| found.entry(place.start).or_default()).push(table);
        }
    }
    let (mut number, mut chapter) = (0, None);
    for first in story.manuscript.scenes().map(|scene| scene.start).filter(|&first| first >= story.premise) {
        let this = Some(story.sentence(first).chapter);
        number = if std::mem::replace(&mut chapter, this) == this { number + 1 } else { 1 };
        let passage = story.manuscript.passage(first);
        let place = [
            ("chapter", value(&passage.chapter)),
            ("number", value(number)),
            ("opens", value(on_one_line(&passage.quote))),
        ];
        let blank = || {
            Table::from_iter(place.clone().into_iter().chain([
                ("narrator", value("")),
                ("date", value("")),
                ("flashback", value(false)),
            ]))
        };
        for mut table in found.remove(&first).unwrap_or_else(|| vec![blank()]) {
            // A scene that is known only by its place may have been cut, and may come back.
            let opens = table.get("opens").and_then(|opens| opens.as_str()).map(as_prose).unwrap_or_default();
            if opens.is_empty() || opens == story.text(first) {
                place.clone().into_iter().for_each(|(key, now)| set(&mut table, key, now));
            }
            all.push(table);
        }
    }
    all.extend(lost.into_iter().chain(found.into_values().flatten()));
}
