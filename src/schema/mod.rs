//! One file describes a world: its concepts, the calls that a reader may write and how each
//! attribute may change. The Python stubs, the grammar and the allow-list all come from it.

mod file;
pub(crate) mod grammar;
mod stubs;

use crate::definitions::Definitions;
use crate::english::words;
use crate::{Error, Result, hash, manuscript};
use serde::Deserialize;
use std::path::Path;

#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub name: String,
    /// Of the whole file.
    pub hash: String,
    pub standings: Vec<String>,
    pub calls: Vec<Call>,
    attributes: Vec<Attribute>,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub name: String,
    about: String,
    pub arguments: Vec<Argument>,
    pub standings: Vec<String>,
    pub changes: Changes,
    says: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Text,
    Integer,
    OneOf(Vec<String>),
    Concepts(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Changes {
    Never,
    WithCause,
    Forwards,
    #[default]
    Freely,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: String,
    call: String,
    /// As stems.
    topics: Vec<Vec<String>>,
    pub changes: Changes,
    /// Stems of the words that tell of a change.
    pub causes: Vec<String>,
    says: String,
}

impl Schema {
    /// `name` is a schema of `world_schemas/`, or a file.
    pub fn load(name: &str, definitions: &Definitions) -> Result<Self> {
        if name.ends_with(".toml") || Path::new(name).is_file() {
            return file::parse(name, &manuscript::read_text(Path::new(name))?);
        }
        let path = format!("world_schemas/{name}.toml");
        let text = definitions.text(&path).map_err(|_| {
            Error::Definition(format!("There is no schema called \"{name}\"; give \"fiction\" or a .toml file."))
        })?;
        file::parse(&path, &text)
    }

    pub fn call(&self, name: &str) -> Option<&Call> {
        self.calls.iter().find(|call| call.name == name)
    }

    /// What an adapter must have been trained on: the standings, and each call's name and arity.
    pub fn calls_hash(&self) -> String {
        let mut calls: Vec<String> =
            self.calls.iter().map(|call| format!("{}/{}", call.name, call.arguments.len())).collect();
        calls.sort();
        hash::of_parts(self.standings.iter().chain(&calls))[..16].to_owned()
    }

    /// The attribute that a call sets when it is about `topic`. Its name does not depend on the
    /// call, so that `change(who, "hair colour", ..)` meets `look(who, "hair", ..)`.
    pub fn attribute(&self, call: &Call, topic: &str) -> Attribute {
        let stems = words::stems(topic);
        let by_stems = |stems: &[String]| {
            self.attributes.iter().find(|attribute| attribute.topics.iter().any(|topic| topic == stems))
        };
        // "Scar on his leg" is about a scar.
        let listed =
            by_stems(&stems).or_else(|| by_stems(stems.get(..1)?).filter(|attribute| attribute.call == call.name));
        let name = listed.map_or_else(|| topic.to_lowercase(), |attribute| attribute.name.clone());
        listed.filter(|attribute| attribute.call == call.name).cloned().unwrap_or_else(|| Attribute {
            name,
            call: call.name.clone(),
            topics: vec![stems],
            changes: call.changes,
            causes: Vec::new(),
            says: call.says.clone(),
        })
    }
}

impl Attribute {
    pub fn is_about(&self, stem: &str) -> bool {
        self.topics.iter().any(|topic| topic[..] == [stem])
    }

    /// The call as a plain sentence.
    pub fn sentence(&self, call: &Call, values: &[String]) -> String {
        // In one pass, so that a value which holds braces stays text.
        let mut pieces = self.says.split('{');
        let mut sentence = pieces.next().unwrap_or_default().to_owned();
        for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let position = call.arguments.iter().position(|argument| argument.name == name);
            sentence += position.and_then(|at| values.get(at)).map_or("", String::as_str);
            sentence += rest;
        }
        words::capitalised(&sentence)
    }
}

#[cfg(test)]
pub(crate) fn fiction() -> Schema {
    Schema::load("fiction", &Definitions::default()).unwrap()
}
