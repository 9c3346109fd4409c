//! Facts in, conflicts out, by the rules of `asp_modules/`. Knows nothing of prose: a program is
//! made of numbers and of words fixed in the code, so no story text can reach the solver.

mod clingo;

use crate::definitions::Definitions;
use crate::{Error, Result};
use std::collections::HashMap;
use std::fmt::Write;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    Number(i32),
    Word(String),
}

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

    pub fn solve(&self, modules: &[&str], definitions: &Definitions) -> Result<Vec<Atom>> {
        let names: Vec<String> = modules.iter().map(|module| format!("asp_modules/{module}.lp")).collect();
        let texts = names.iter().map(|name| definitions.text(name)).collect::<Result<Vec<_>>>()?;
        let mut parts: Vec<(&str, &str)> =
            names.iter().zip(&texts).map(|(name, text)| (name.as_str(), text.as_str())).collect();
        parts.push(("the story's facts", &self.text));
        let mut atoms = clingo::solve(&parts).map_err(|cause| Error::Engine(format!("The solver failed: {cause}.")))?;
        atoms.sort();
        Ok(atoms)
    }

    /// The `conflict(Rule, Event...)` atoms of a module that builds on the event calculus.
    pub fn conflicts(&self, module: &str, definitions: &Definitions) -> Result<Vec<Conflict>> {
        let conflict = |atom: Atom| {
            let [Term::Word(rule), events @ ..] = &atom.terms[..] else { return None };
            let events = events
                .iter()
                .map(|term| if let Term::Number(time) = term { usize::try_from(*time).ok() } else { None });
            Some(Conflict { rule: rule.clone(), events: events.collect::<Option<_>>()? })
                .filter(|_| atom.name == "conflict")
        };
        Ok(self.solve(&["event_calculus", module], definitions)?.into_iter().filter_map(conflict).collect())
    }
}

#[cfg(test)]
mod tests;
