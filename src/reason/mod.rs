//! Reasons over a schema's calls with the logic modules that it names.
//!
//! A sentence's call becomes the fact `call(values..., sentence)`, and a question's `call(values...)`.
//! docs/logic.md gives what a module may derive.

mod language;
mod run_ons;
#[cfg(test)]
mod tests;

use crate::Result;
use crate::english::names::{self, Sex};
use crate::english::words;
use crate::logic::{self, Atom, Conflict, Program, Term};
use crate::schema::{Kind, Schema};
pub(crate) use language::{Language, Statements};
use std::collections::{BTreeMap, BTreeSet};

const SHOWN: &str =
    "#show answer/2. #show answer/3. #show answer/4. #show because/1. #show rule/1. #show needs_steps/1.
    #show conflict/2. #show conflict/3. #show conflict/4. #show conflict/5.";
/// No plan is looked for that is longer.
const MOST_STEPS: usize = 40;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Call {
    pub name: String,
    pub values: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Derived {
    /// Its parts in order, such as the steps of a way. Empty if there is none.
    pub answer: Vec<String>,
    /// The sentences that it rests on.
    pub because: Vec<usize>,
    /// What those state, and then the rules that were used.
    pub proof: Vec<String>,
    pub conflicts: Vec<Conflict>,
}

impl Call {
    pub fn is_question(&self) -> bool {
        self.name.starts_with("ask_")
    }

    /// As a plain sentence.
    pub fn says(&self, schema: &Schema) -> Option<String> {
        let declared = schema.call(&self.name)?;
        Some(schema.attribute(declared, "").sentence(declared, &self.values))
    }

    /// Of calls in the readers' shorthand, such as `go Ada| mill; take Ada| key`.
    pub fn parse_all(shorthand: &str) -> Vec<Self> {
        let call = |(name, values): (&str, &str)| Self {
            name: name.into(),
            values: values.split('|').map(|value| value.trim().into()).collect(),
        };
        shorthand.split(';').filter_map(|one| one.trim().split_once(' ')).map(call).collect()
    }
}

fn usual_sex(name: &str) -> Option<&'static str> {
    let sex = names::sex_of_given_name(&words::split(name).first()?.lower)?;
    Some(if sex == Sex::Female { "female" } else { "male" })
}

/// The solver knows a thing by one lower-case spelling, and "Marta" as the only "Marta Voss".
struct Spellings(BTreeMap<String, String>);

impl Spellings {
    fn bare(value: &str) -> String {
        let lower = value.to_lowercase();
        lower.strip_prefix("the ").unwrap_or(&lower).to_owned()
    }

    fn of<'a>(calls: impl DoubleEndedIterator<Item = &'a Call>) -> Self {
        Self(calls.rev().flat_map(|call| &call.values).map(|value| (Self::bare(value), value.clone())).collect())
    }

    fn key(&self, value: &str) -> String {
        let (key, start) = (Self::bare(value), format!("{} ", Self::bare(value)));
        let mut longer = self.0.range(start.clone()..).take_while(|(other, _)| other.starts_with(&start));
        match (longer.next(), longer.next()) {
            (Some((full, spelt)), None)
                if [value, spelt]
                    .iter()
                    .flat_map(|name| name.split(' '))
                    .all(|word| word.starts_with(char::is_uppercase)) =>
            {
                full.clone()
            }
            _ => key,
        }
    }

    fn spelt(&self, term: &Term) -> String {
        self.0.get(&term.to_string()).cloned().unwrap_or_else(|| term.to_string())
    }
}

pub(crate) fn derive(
    schema: &Schema,
    told: &[(usize, Statements)],
    question: &[Call],
    given: &[Atom],
) -> Result<Derived> {
    let stated: Vec<(usize, &Call)> = told
        .iter()
        .flat_map(|(sentence, calls)| calls.iter().flatten().map(|call| (*sentence, call)))
        .filter(|(_, call)| !call.is_question())
        .collect();
    let spellings = Spellings::of(stated.iter().map(|(_, call)| *call).chain(question));
    let atom = |call: &Call, sentence: Option<usize>| {
        let term = |(index, value): (usize, &String)| {
            let is_number = schema.call(&call.name).is_some_and(|call| call.arguments[index].kind == Kind::Integer);
            value.parse().ok().filter(|_| is_number).map_or_else(|| Term::Text(spellings.key(value)), Term::Number)
        };
        Atom::new(
            &call.name,
            call.values.iter().enumerate().map(term).chain(sentence.map(|at| Term::Number(at as i32))),
        )
    };
    let mut program = Program::default();
    for &(sentence, call) in &stated {
        program.fact("sentence", &[sentence]);
        program.atom(&atom(call, Some(sentence)));
    }
    for (name, sex) in spellings.0.keys().filter_map(|name| Some((name, usual_sex(name)?))) {
        program.atom(&Atom::new("usual_sex", [name, sex].map(|text| Term::Text(text.into()))));
    }
    question.iter().for_each(|call| program.atom(&atom(call, None)));
    given.iter().for_each(|atom| program.atom(atom));

    let atoms = solve(&program, &needed(schema, question))?;
    let named = |name: &'static str| atoms.iter().filter(move |atom| atom.name == name).map(|atom| &atom.terms);
    let because: BTreeSet<usize> = named("because").filter_map(|terms| terms[0].index()).collect();
    let facts = stated.iter().filter(|(at, _)| because.contains(at)).filter_map(|(_, call)| call.says(schema));
    let part = |terms: &Vec<Term>| terms[1..].iter().map(|term| spellings.spelt(term)).collect::<Vec<_>>().join(" ");
    Ok(Derived {
        answer: named("answer").map(part).collect(),
        proof: facts.chain(named("rule").map(|terms| terms[0].to_string())).collect(),
        because: because.into_iter().filter(|at| stated.iter().any(|(sentence, _)| sentence == at)).collect(),
        conflicts: atoms.iter().filter_map(Conflict::of).collect(),
    })
}

/// Parsing the modules takes longer than solving, so one that is `% Only for` other questions is left out.
fn needed(schema: &Schema, question: &[Call]) -> Vec<(String, String)> {
    let is_asked = |name: &str| question.iter().any(|call| call.name == name);
    let is_needed = |(_, text): &&(String, String)| {
        let names =
            text.lines().find_map(|line| line.strip_prefix("% Only for ask_").and(line.strip_prefix("% Only for")));
        names.is_none_or(|names| names.split_whitespace().any(is_asked))
    };
    schema.modules.iter().filter(is_needed).cloned().collect()
}

/// A module that plans is given more steps until it succeeds, so its plan is a shortest one.
fn solve(program: &Program, modules: &[(String, String)]) -> Result<Vec<Atom>> {
    let atoms = program.solve_with(modules, SHOWN)?.ok_or_else(logic::no_answer)?;
    let Some(most) = atoms.iter().find(|atom| atom.name == "needs_steps").and_then(|atom| atom.terms[0].index()) else {
        return Ok(atoms);
    };
    let with = |steps: usize| program.solve_with(modules, &format!("{SHOWN} steps({steps}).")).transpose();
    (0..=most.min(MOST_STEPS)).find_map(with).unwrap_or(Ok(atoms))
}
