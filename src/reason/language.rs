//! A schema with its reader: sentences in, the calls that ran out.

use super::{Call, Derived, derive, run_ons};
use crate::english::kin::Relation;
use crate::logic::Atom;
use crate::reader::{self, Chosen, Reply, Window};
use crate::schema::Schema;
use crate::{Checker, Error, Manuscript, Options, Result, sandbox};

/// What one sentence states, or why it could not be read.
pub(crate) type Statements = std::result::Result<Vec<Call>, String>;

pub(crate) struct Language<'a> {
    checker: &'a Checker,
    pub schema: Schema,
    chosen: Chosen,
}

impl<'a> Language<'a> {
    /// The schema that the checker was given, with the reader that it was given.
    pub fn of(checker: &'a Checker) -> Result<Self> {
        Self::new(checker, checker.schema.clone(), &checker.options)
    }

    /// A built-in schema with its own trained reader, unless it is the checker's.
    pub fn named(checker: &'a Checker, name: &str) -> Result<Self> {
        if checker.schema.name == name {
            return Self::of(checker);
        }
        Self::new(checker, Schema::load(name, &checker.definitions)?, &Options::default())
    }

    fn new(checker: &'a Checker, schema: Schema, options: &Options) -> Result<Self> {
        let chosen = Chosen::new(&schema, options, &checker.definitions, &checker.prompter, &checker.judge.models)?;
        Ok(Self { checker, schema, chosen })
    }

    /// Has all these read now, since many at once are read faster.
    pub fn read_ahead(&self, passages: &[Vec<&str>]) -> Result<()> {
        let judge = &self.checker.judge;
        let passages: Vec<Vec<&str>> = passages.iter().map(|sentences| self.parts(sentences).1).collect();
        reader::read(self.chosen.of_own_calls(), &passages, &judge.cache, &judge.models.progress).map(drop)
    }

    /// What the reader is given, and the sentence that each part is of.
    fn parts<'s>(&self, sentences: &[&'s str]) -> (Vec<usize>, Vec<&'s str>) {
        match self.chosen {
            Chosen::Translator(_) if self.schema.call("kin").is_some() => {
                run_ons::parted(sentences).into_iter().unzip()
            }
            _ => sentences.iter().copied().enumerate().unzip(),
        }
    }

    /// Each wanted sentence's index and statements, with any others that had to be read beside them.
    pub fn translate(&self, sentences: &[&str], is_wanted: impl Fn(usize) -> bool) -> Result<Vec<(usize, Statements)>> {
        let (reader, judge) = (self.chosen.of_own_calls(), &self.checker.judge);
        let (mut windows, mut indices, mut end) = (Vec::<Window>::new(), Vec::<usize>::new(), 0);
        let (owners, parts) = self.parts(sentences);
        for window in reader.windows(&parts) {
            let own = &owners[end..][..window.sentences.len() - window.context];
            end += own.len();
            if own.iter().copied().any(&is_wanted) {
                indices.extend(own);
                windows.push(window);
            }
        }
        let replies = reader::read_windows(reader, &windows, &judge.cache, &judge.models.progress)?;
        let read: Vec<(usize, Statements)> = indices.into_iter().zip(run(&self.schema, &replies)?).collect();
        Ok(read.chunk_by(|a, b| a.0 == b.0).map(|parts| (parts[0].0, joined(parts))).collect())
    }

    /// The calls of a text that is read as one sentence.
    pub fn calls(&self, text: &str) -> Result<Statements> {
        Ok(self.translate(&[text], |_| true)?.remove(0).1)
    }

    /// The calls of all a question's sentences.
    pub fn question(&self, question: &str) -> Result<Statements> {
        // One in capitals may be taken for a heading.
        let Ok(text) = Manuscript::from_text("The question", question) else { return self.calls(question) };
        Ok(joined(&self.translate(&text.texts(), |_| true)?))
    }

    /// What the schema's modules make of the statements, a question and facts that are `given` outright.
    pub fn answer(&self, told: &[(usize, Statements)], question: &[Call], given: &[Atom]) -> Result<Derived> {
        let mut question = question.to_vec();
        // "Uncle" or "aunt" may hang on a name alone, which the reader knows more of than our lists.
        if let Some(Call { values, .. }) = question.iter().find(|call| call.name == "ask_kin")
            && super::usual_sex(&values[0]).is_none()
            && !told
                .iter()
                .flat_map(|(_, calls)| calls.iter().flatten())
                .any(|call| call.values[0] == values[0] && shows_sex(call))
        {
            let guessed = self.calls(&values[0])?.map_err(Error::Model)?.into_iter().filter(|call| call.name == "sex");
            question.extend(guessed.map(|call| Call { name: "usual_sex".into(), ..call }));
        }
        derive(&self.schema, told, &question, given)
    }
}

/// They fail together.
fn joined(parts: &[(usize, Statements)]) -> Statements {
    parts.iter().map(|(_, calls)| calls.clone()).collect::<std::result::Result<Vec<_>, _>>().map(|calls| calls.concat())
}

fn shows_sex(call: &Call) -> bool {
    let is_sexed = |word: &String| Relation::or_in_law(word).is_some_and(|tie| tie.sex.is_some());
    call.name == "sex" || (call.name == "kin" && call.values.get(1).is_some_and(is_sexed))
}

/// Runs each reply in the sandbox.
fn run(schema: &Schema, replies: &[Reply]) -> Result<Vec<Statements>> {
    let outcomes = sandbox::run(schema, replies.iter().map(reader::program).collect())?;
    let statements = |(reply, outcome): (&Reply, sandbox::Outcome)| {
        reply.as_ref().map_err(String::clone)?;
        let stated = outcome?.into_iter().filter(|update| !update.undoes && update.standing != "unreal");
        Ok(stated.map(|update| Call { name: update.call, values: update.values }).collect())
    };
    Ok(replies.iter().zip(outcomes).map(statements).collect())
}
