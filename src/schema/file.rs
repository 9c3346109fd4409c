//! A schema's TOML, checked so that each mistake is reported with its line.

use super::questions::Template;
use super::{Argument, Attribute, Call, Changes, FICTION, Holds, Kind, Paper, Schema};
use crate::definitions::{Definitions, mistake, parse_toml};
use crate::english::words;
use crate::{Error, Result, hash};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Component, Path};
use toml::Spanned;

type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    name: Text,
    extends: Option<Text>,
    #[serde(default)]
    concepts: BTreeMap<String, String>,
    standings: Option<Spanned<BTreeMap<Text, String>>>,
    needs_context: Option<bool>,
    paper: Option<Paper>,
    examples: Option<String>,
    #[serde(default)]
    modules: Vec<Text>,
    #[serde(default)]
    call: Vec<CallTable>,
    #[serde(default)]
    attribute: Vec<AttributeTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CallTable {
    name: Text,
    about: String,
    arguments: Vec<Text>,
    #[serde(default)]
    standings: Vec<Text>,
    #[serde(default)]
    changes: Changes,
    #[serde(default)]
    holds: Holds,
    #[serde(default)]
    asks: Vec<String>,
    #[serde(default)]
    questions: Vec<Text>,
    #[serde(default)]
    cues: Vec<String>,
    says: Option<Text>,
    does: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AttributeTable {
    name: String,
    call: Text,
    #[serde(default)]
    topics: Vec<String>,
    changes: Option<Changes>,
    #[serde(default)]
    causes: Vec<String>,
    says: Option<Text>,
}

const RESERVED: &str = "and as assert async await break class continue def del elif else except finally for from global if \
    import in is lambda nonlocal not or pass raise return try while with yield self updates note blank";

pub(super) fn parse(name: &str, text: &str) -> Result<Schema> {
    let mut file: File = parse_toml(name, text)?;
    if let Some(base) = &file.extends {
        if base.get_ref() != "fiction" {
            return Err(mistake(name, text, base.span().start, "only `fiction` can be extended"));
        }
        let base: File = parse_toml(FICTION, &Definitions::default().text(FICTION)?)?;
        file.concepts.extend(base.concepts);
        file.standings = base.standings;
        file.call.splice(..0, base.call);
        file.attribute.extend(base.attribute);
    }
    if file.call.is_empty() {
        return Err(mistake(name, text, 0, "a schema needs a [[call]], or `extends`"));
    }
    Parser { name, text, file: &file }.schema()
}

struct Parser<'a> {
    name: &'a str,
    text: &'a str,
    file: &'a File,
}

impl Parser<'_> {
    fn mistake<T>(&self, at: &Spanned<T>, problem: &str) -> Error {
        mistake(self.name, self.text, at.span().start, problem)
    }

    fn schema(&self) -> Result<Schema> {
        let mut described = vec![("world".to_owned(), "What the story says is so".to_owned())];
        if let Some(listed) = &self.file.standings {
            let standing =
                |(name, about): (&Text, &String)| Ok((self.python_name(name, name.get_ref())?, about.clone()));
            described = listed.get_ref().iter().map(standing).collect::<Result<_>>()?;
            if described.is_empty() {
                return Err(self.mistake(listed, "a schema needs a standing, such as `world`"));
            }
        }
        let standings: Vec<String> = described.iter().map(|(name, _)| name.clone()).collect();
        let mut calls: Vec<Call> = Vec::new();
        for table in &self.file.call {
            if calls.iter().any(|call| call.name == *table.name.get_ref()) {
                return Err(
                    self.mistake(&table.name, &format!("the call `{}` is declared twice", table.name.get_ref()))
                );
            }
            calls.push(self.call(table, &standings)?);
        }
        let attributes =
            self.file.attribute.iter().map(|table| self.attribute(table, &calls)).collect::<Result<_>>()?;
        let name = self.python_name(&self.file.name, self.file.name.get_ref())?;
        Ok(Schema {
            name,
            hash: hash::sha256(self.text.as_bytes())[..16].to_owned(),
            concepts: self.file.concepts.clone().into_iter().collect(),
            standings: described,
            calls,
            attributes,
            needs_context: self.file.needs_context.unwrap_or(true),
            paper: self.file.paper,
            examples: self.file.examples.clone(),
            modules: self.file.modules.iter().map(|module| self.module(module)).collect::<Result<_>>()?,
        })
    }

    /// Its text is read later. A schema may come from a stranger, so it names no file elsewhere.
    fn module(&self, name: &Text) -> Result<(String, String)> {
        let is_plain = |part: Component| matches!(part, Component::Normal(_));
        if !Path::new(name.get_ref()).components().all(is_plain) {
            return Err(self.mistake(name, "a module is a built-in one, or an .lp file in the schema's folder"));
        }
        Ok((name.get_ref().clone(), String::new()))
    }

    fn python_name(&self, at: &Text, name: &str) -> Result<String> {
        let plain = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
        if !plain {
            return Err(self.mistake(
                at,
                &format!("`{name}` must be a lower-case letter and then letters, digits or underscores"),
            ));
        }
        if RESERVED.split(' ').any(|word| word == name) {
            return Err(self.mistake(at, &format!("`{name}` is reserved in Python")));
        }
        Ok(name.to_owned())
    }

    fn call(&self, table: &CallTable, known: &[String]) -> Result<Call> {
        let mut arguments: Vec<Argument> = Vec::new();
        for declared in &table.arguments {
            let argument = self.argument(declared)?;
            if arguments.iter().any(|other| other.name == argument.name) {
                return Err(self.mistake(declared, &format!("the argument `{}` is declared twice", argument.name)));
            }
            arguments.push(argument);
        }
        if arguments.is_empty() {
            return Err(self.mistake(&table.name, "a call needs at least one argument"));
        }
        if let Some(unknown) = table.standings.iter().find(|standing| !known.contains(standing.get_ref())) {
            return Err(self.mistake(unknown, &format!("`{}` is not under [standings]", unknown.get_ref())));
        }
        if let Some(does) = &table.does
            && let Err(cause) = rustpython_vm::compiler::parser::parse_module(does.get_ref())
        {
            return Err(self.mistake(does, &format!("`does` is not Python: {}", cause.error)));
        }
        let says = match (&table.says, &table.does) {
            (Some(says), _) => self.wording(says, &arguments)?,
            (None, Some(_)) => String::new(),
            (None, None) => return Err(self.mistake(&table.name, "a call needs `says`, or `does` if it is an action")),
        };
        if table.holds == Holds::Many && arguments.len() == 1 && matches!(arguments[0].kind, Kind::Concepts(_)) {
            return Err(self.mistake(&table.name, "a call that holds many needs an argument for the value"));
        }
        let own: Vec<String> = table.standings.iter().map(|standing| standing.get_ref().clone()).collect();
        let call = Call {
            questions: Vec::new(),
            cues: table.cues.iter().flat_map(|cue| words::stems(cue)).collect(),
            name: self.python_name(&table.name, table.name.get_ref())?,
            about: table.about.clone(),
            says,
            does: table.does.as_ref().map(|does| does.get_ref().clone()),
            holds: table.holds,
            asks: table.asks.iter().map(|word| word.to_lowercase()).collect(),
            is_own: true,
            arguments,
            standings: if own.is_empty() { known.to_vec() } else { own },
            changes: table.changes,
        };
        let Some(first) = table.questions.first() else { return Ok(call) };
        let lines: Vec<&str> = table.questions.iter().map(|line| line.get_ref().as_str()).collect();
        Ok(Call { questions: Template::all(&call, &lines).map_err(|problem| self.mistake(first, &problem))?, ..call })
    }

    fn argument(&self, declared: &Text) -> Result<Argument> {
        let (name, kind) = declared
            .get_ref()
            .split_once(':')
            .ok_or_else(|| self.mistake(declared, "an argument is written \"name: type\""))?;
        let options: Vec<&str> = kind.split('|').map(str::trim).collect();
        let literal = |option: &&str| {
            let word = option.strip_prefix('\'')?.strip_suffix('\'')?;
            word.chars().all(|c| c.is_alphanumeric() || c == ' ').then(|| word.to_owned())
        };
        let kind = match (options.as_slice(), options.iter().map(literal).collect()) {
            (["text"], _) => Kind::Text,
            (["integer"], _) => Kind::Integer,
            (_, Some(literals)) => Kind::OneOf(literals),
            _ => match options.iter().find(|option| !self.file.concepts.contains_key(**option)) {
                Some(unknown) => {
                    return Err(self.mistake(declared, &format!("`{unknown}` is not text, integer or a concept")));
                }
                None => Kind::Concepts(options.iter().map(|&concept| concept.to_owned()).collect()),
            },
        };
        Ok(Argument { name: self.python_name(declared, name.trim())?, kind })
    }

    fn wording(&self, says: &Text, arguments: &[Argument]) -> Result<String> {
        for piece in says.get_ref().split('{').skip(1) {
            let name = piece.split_once('}').map(|(name, _)| name);
            if !arguments.iter().any(|argument| Some(argument.name.as_str()) == name) {
                return Err(
                    self.mistake(says, &format!("`{{{}}}` is not an argument of the call", name.unwrap_or(piece)))
                );
            }
        }
        Ok(says.get_ref().clone())
    }

    fn attribute(&self, table: &AttributeTable, calls: &[Call]) -> Result<Attribute> {
        let call = calls.iter().find(|call| call.name == *table.call.get_ref());
        let call =
            call.ok_or_else(|| self.mistake(&table.call, &format!("there is no call `{}`", table.call.get_ref())))?;
        Ok(Attribute {
            name: table.name.clone(),
            call: call.name.clone(),
            topics: table.topics.iter().chain([&table.name]).map(|topic| words::stems(topic)).collect(),
            changes: table.changes.unwrap_or(call.changes),
            causes: table.causes.iter().flat_map(|cause| words::stems(cause)).collect(),
            says: table
                .says
                .as_ref()
                .map_or_else(|| Ok(call.says.clone()), |says| self.wording(says, &call.arguments))?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    const FICTION: &str = include_str!("../../world_schemas/fiction.toml");

    #[test]
    fn each_mistake_is_reported_on_its_line() {
        for (right, wrong, problem) in [
            ("version = 1", "version = 2", "reads version 1"),
            ("name = \"age\"", "name = \"look\"", "declared twice"),
            ("name = \"age\"", "name = \"class\"", "reserved"),
            ("name = \"age\"", "name = \"x():\\n  import os\"", "lower-case"),
            ("years: integer", "years: number", "`number` is not"),
            ("years: integer", "years", "name: type"),
            ("{years} years", "{yeers} years", "{yeers}"),
            ("changes = \"forwards\"", "changes = \"sideways\"", "sideways"),
            ("changes = \"forwards\"", "chnages = \"forwards\"", "chnages"),
            ("standings = [\"world\"]", "standings = [\"wrld\"]", "`wrld`"),
            ("call = \"fact\"", "call = \"fcat\"", "no call `fcat`"),
        ] {
            let line = 1 + FICTION[..FICTION.find(right).unwrap()].matches('\n').count();
            let message = parse("mine.toml", &FICTION.replacen(right, wrong, 1)).unwrap_err().to_string();
            assert!(message.starts_with(&format!("mine.toml, line {line}:")) && message.contains(problem), "{message}");
        }
    }
}
