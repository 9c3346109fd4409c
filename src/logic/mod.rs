//! Facts in, conflicts and answers out, by the rules of `asp_modules/`. Knows nothing of prose:
//! story text reaches the solver only as a number that stands for it, or as a quoted string.

mod clingo;

use crate::definitions::Definitions;
use crate::{Error, Result};
use std::collections::HashMap;
use std::fmt::Write;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    Number(i32),
    Word(String),
    Text(String),
}

/// Far above what a novel needs; it stops a module that grounds without end.
const MOST_RULES: u64 = 5_000_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Atom {
    pub name: String,
    pub terms: Vec<Term>,
}

/// What cannot all be true: a rule's name, and the few events that break it, in order.
#[derive(Debug)]
pub(crate) struct Conflict {
    pub rule: String,
    pub events: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Program {
    text: String,
    ids: HashMap<String, usize>,
    last_event: HashMap<usize, usize>,
}

impl Program {
    /// A number to stand for any text.
    pub fn id(&mut self, text: &str) -> usize {
        let next = self.ids.len();
        *self.ids.entry(text.to_owned()).or_insert(next)
    }

    pub fn fact<N: TryInto<i32> + Copy>(&mut self, name: &'static str, numbers: &[N]) {
        let numbers: Vec<String> =
            numbers.iter().map(|&number| number.try_into().unwrap_or(i32::MAX).to_string()).collect();
        let _ = writeln!(self.text, "{name}({}).", numbers.join(","));
    }

    /// Places an event on its subject's line of time. Events come in order, and the solver sees
    /// only the points at which something happens to a subject.
    pub fn event(&mut self, subject: usize, time: usize, confidence: f32) {
        self.fact("happens", &[subject, (confidence * 10.0) as usize, time]);
        if let Some(previous) = self.last_event.insert(subject, time) {
            self.fact("next", &[subject, previous, time]);
        }
    }

    /// `atom.name` must be one that a schema or the code has checked.
    pub fn atom(&mut self, atom: &Atom) {
        let term = |term: &Term| match term {
            Term::Number(number) => number.to_string(),
            Term::Word(text) | Term::Text(text) => {
                format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " "))
            }
        };
        let _ = writeln!(self.text, "{}({}).", atom.name, atom.terms.iter().map(term).collect::<Vec<_>>().join(","));
    }

    pub fn solve(&self, modules: &[&str], definitions: &Definitions) -> Result<Vec<Atom>> {
        let named = |module: &&str| {
            let name = format!("asp_modules/{module}.lp");
            definitions.text(&name).map(|text| (name, text))
        };
        self.solve_with(&modules.iter().map(named).collect::<Result<Vec<_>>>()?, "")?.ok_or_else(no_answer)
    }

    /// With `modules`, each a name and a text, and `more` rules of the code's own. `None` if they cannot all hold.
    pub fn solve_with(&self, modules: &[(String, String)], more: &str) -> Result<Option<Vec<Atom>>> {
        let mut parts: Vec<(&str, &str)> = modules.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        parts.extend([("the story's facts", &self.text[..]), ("the question", more)]);
        let mut atoms =
            clingo::solve(&parts, MOST_RULES).map_err(|cause| Error::Engine(format!("The solver failed: {cause}.")))?;
        atoms.iter_mut().for_each(|atoms| atoms.sort());
        Ok(atoms)
    }

    /// The conflicts of a module that builds on the event calculus.
    pub fn conflicts(&self, module: &str, definitions: &Definitions) -> Result<Vec<Conflict>> {
        Ok(self.solve(&["event_calculus", module], definitions)?.iter().filter_map(Conflict::of).collect())
    }
}

pub(crate) fn no_answer() -> Error {
    Error::Engine("The solver failed: the rules have no answer.".into())
}

impl Term {
    pub fn index(&self) -> Option<usize> {
        if let Self::Number(number) = self { usize::try_from(*number).ok() } else { None }
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Word(text) | Self::Text(text) => out.write_str(text),
        }
    }
}

impl Atom {
    pub fn new(name: &str, terms: impl IntoIterator<Item = Term>) -> Self {
        Self { name: name.into(), terms: terms.into_iter().collect() }
    }
}

impl Conflict {
    /// Of an atom `conflict(Rule, Event...)`.
    pub fn of(atom: &Atom) -> Option<Self> {
        let (rule, events) = atom.terms.split_first().filter(|_| atom.name == "conflict")?;
        Some(Self { rule: rule.to_string(), events: events.iter().map(Term::index).collect::<Option<_>>()? })
    }
}

#[cfg(test)]
mod tests;
