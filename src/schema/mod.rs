//! One file describes a world: its concepts, the calls that a reader may write and how each
//! attribute may change. The Python stubs, the grammar and the allow-list all come from it.

mod diagram;
mod file;
pub(crate) mod forms;
pub(crate) mod grammar;
pub(crate) mod questions;
mod stubs;

use crate::definitions::Definitions;
use crate::english::words;
use crate::{Error, Result, hash, manuscript};
use serde::Deserialize;
use std::path::Path;

const FICTION: &str = "world_schemas/fiction.toml";

#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub name: String,
    /// Of the whole file.
    pub hash: String,
    /// These two have a description beside each name.
    pub concepts: Vec<(String, String)>,
    standings: Vec<(String, String)>,
    pub calls: Vec<Call>,
    attributes: Vec<Attribute>,
    /// Whether a sentence's calls depend on the sentences before it.
    pub needs_context: bool,
    pub paper: Option<Paper>,
    examples: Option<String>,
    /// The logic modules that reason over its calls: each one's name and text.
    pub modules: Vec<(String, String)>,
}

/// How a paper prompted its model for this world.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Paper {
    pub shots: usize,
    pub samples: usize,
    pub temperature: f64,
}

/// A field, which is set by a call of its name; or, if it `does` something, an action on fields.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub name: String,
    pub about: String,
    pub arguments: Vec<Argument>,
    pub standings: Vec<String>,
    pub changes: Changes,
    pub holds: Holds,
    pub asks: Vec<String>,
    /// For the question reader: what to ask, and the stems without one of which a sentence is not asked.
    pub questions: Vec<questions::Template>,
    pub cues: Vec<String>,
    pub says: String,
    does: Option<String>,
    /// It is not one of the calls of `fiction`, whose meaning the checks know.
    pub is_own: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Holds {
    #[default]
    One,
    Many,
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
        let mut schema = if name.ends_with(".toml") || Path::new(name).is_file() {
            file::parse(name, &manuscript::read_text(Path::new(name))?)?
        } else {
            let path = format!("world_schemas/{name}.toml");
            let text = definitions.text(&path).map_err(|_| {
                let known = Definitions::built_in("world_schemas/").join(", ");
                Error::Definition(format!("There is no schema called \"{name}\"; give {known} or a .toml file."))
            })?;
            file::parse(&path, &text)?
        };
        for (module, text) in &mut schema.modules {
            (*module, *text) = if module.ends_with(".lp") {
                let path = Path::new(name).with_file_name(&module);
                (path.to_string_lossy().into_owned(), manuscript::read_text(&path)?)
            } else {
                let path = format!("asp_modules/{module}.lp");
                (path.clone(), definitions.text(&path)?)
            };
            schema.hash = hash::of_parts([&schema.hash, text])[..16].to_owned();
        }
        let fiction = file::parse(FICTION, &Definitions::default().text(FICTION)?)?;
        let is_kept = |call: &Call| {
            schema.fields().any(|field| field.name == call.name && field.arguments.len() == call.arguments.len())
        };
        if fiction.calls.iter().all(is_kept) {
            schema.calls.iter_mut().for_each(|call| call.is_own = fiction.call(&call.name).is_none());
        }
        Ok(schema)
    }

    /// One that is not in a file, and names no modules.
    pub fn from_text(name: &str, text: &str) -> Result<Self> {
        file::parse(name, text)
    }

    /// The part that the trained reader knows.
    pub fn fiction_part(&self) -> Self {
        Self { calls: self.calls.iter().filter(|call| !call.is_own).cloned().collect(), ..self.clone() }
    }

    pub fn has_examples(&self, definitions: &Definitions) -> bool {
        self.examples.is_some() || definitions.text(&format!("prompts/examples/{}.txt", self.name)).is_ok()
    }

    pub fn has_fiction(&self) -> bool {
        self.calls.iter().any(|call| !call.is_own)
    }

    /// Whether its modules answer questions, which are then calls of its own.
    pub fn has_questions(&self) -> bool {
        self.calls.iter().any(|call| call.name.starts_with("ask_"))
    }

    pub fn has_actions(&self) -> bool {
        self.calls.iter().any(|call| call.does.is_some())
    }

    pub fn fields(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(|call| call.does.is_none())
    }

    /// What the `abstract` style may call: the actions, or else a setter for each field.
    pub fn methods(&self) -> impl Iterator<Item = &Call> {
        let has_actions = self.has_actions();
        self.calls.iter().filter(move |call| call.does.is_some() == has_actions)
    }

    /// Where the examples for a prompt come from, and their text, which may be empty.
    pub fn examples(&self, definitions: &Definitions) -> (String, String) {
        let in_file = |name: &str| {
            let path = format!("prompts/examples/{name}.txt");
            definitions.text(&path).ok().map(|text| (path, text))
        };
        let own = |text: &str| (format!("The schema \"{}\"", self.name), text.to_owned());
        let found = self.examples.as_deref().map(own).or_else(|| in_file(&self.name));
        found.or_else(|| in_file("fiction").filter(|_| self.has_fiction())).unwrap_or_else(|| own(""))
    }

    pub fn call(&self, name: &str) -> Option<&Call> {
        self.calls.iter().find(|call| call.name == name)
    }

    /// The call that sets an attribute, given by its name or a topic.
    pub fn call_of(&self, attribute: &str) -> Option<&Call> {
        let stems = words::stems(attribute);
        let listed = self.attributes.iter().find(|listed| listed.topics.contains(&stems));
        self.call(attribute).filter(|call| call.arguments.len() == 2).or_else(|| self.call(&listed?.call))
    }

    /// What an adapter must have been trained on: the standings, and each call's name and arity.
    pub fn calls_hash(&self) -> String {
        let mut calls: Vec<String> =
            self.calls.iter().map(|call| format!("{}/{}", call.name, call.arguments.len())).collect();
        calls.sort();
        hash::of_parts(self.standings.iter().map(|(name, _)| name).chain(&calls))[..16].to_owned()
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

impl Call {
    /// Whether its first argument says whose field it is.
    pub fn has_subject(&self) -> bool {
        matches!(self.arguments[0].kind, Kind::Concepts(_))
    }

    /// The arguments between the subject and the value.
    pub fn keys(&self) -> &[Argument] {
        self.arguments[usize::from(self.has_subject())..].split_last().map_or(&[], |(_, keys)| keys)
    }

    /// A field without one is true or not.
    pub fn value(&self) -> Option<&Argument> {
        self.arguments[usize::from(self.has_subject())..].last()
    }
}

impl Attribute {
    pub fn is_about(&self, stem: &str) -> bool {
        self.topics.iter().any(|topic| topic[..] == [stem])
    }

    /// The call as a plain sentence.
    pub fn sentence(&self, call: &Call, values: &[String]) -> String {
        let named = call.arguments.iter().zip(values).map(|(argument, value)| (argument.name.as_str(), value.as_str()));
        words::capitalised(&words::fill(&self.says, &named.collect::<Vec<_>>()))
    }
}

#[cfg(test)]
pub(crate) fn fiction() -> Schema {
    named("fiction")
}

#[cfg(test)]
pub(crate) fn named(name: &str) -> Schema {
    Schema::load(name, &Definitions::default()).unwrap()
}
