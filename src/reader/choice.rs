//! Which reader a schema gets.

use super::Reader;
use super::asking::Asking;
use super::prompted::Prompted;
use super::trained::Trained;
use super::translator::Translator;
use crate::definitions::Definitions;
use crate::models::Models;
use crate::models::prompter::Prompter;
use crate::schema::Schema;
use crate::{Error, Options, Result};
use std::sync::Arc;

/// A way to turn sentences into a schema's calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum ReaderKind {
    /// A small model that was trained on the schema's calls
    Trained,
    /// Any model, shown the stubs and examples
    Prompted,
    /// Extractive questions, for the calls that the trained reader does not know
    Questions,
}

pub(crate) enum Chosen {
    /// With a reader for the calls that the schema adds to `fiction`.
    Trained(Trained, Option<Box<Asking>>),
    Translator(Translator),
    Prompted(Prompted),
    Asking(Box<Asking>),
}

impl Chosen {
    /// Unless the options say: a trained reader, else the prompted one if the schema has actions or examples, else questions.
    pub fn new(
        schema: &Schema,
        options: &Options,
        definitions: &Definitions,
        prompter: &Arc<Prompter>,
        models: &Models,
    ) -> Result<Self> {
        let prompted = || Prompted::new(schema, definitions, options, prompter.clone()).map(Self::Prompted);
        if options.asks_for_prompting() {
            return prompted();
        }
        let own = || schema.calls.iter().filter(|call| call.is_own);
        let asking = || Asking::new(schema, definitions, prompter, models).map(Box::new);
        let wants_questions = options.reader == Some(ReaderKind::Questions);
        let suits_prompting =
            schema.has_actions() || (schema.has_examples(definitions) && own().all(|call| call.questions.is_empty()));
        match (
            Trained::new(&schema.fiction_part(), definitions, models)?,
            Translator::new(schema, definitions, models)?,
        ) {
            (_, Some(translator)) if !wants_questions => Ok(Self::Translator(translator)),
            (Some(_), _) if own().next().is_none() && wants_questions => {
                Err(Error::Input("The question reader is for a schema's own calls, and this one has none.".into()))
            }
            (Some(trained), _) if own().next().is_none() => Ok(Self::Trained(trained, None)),
            _ if options.reader == Some(ReaderKind::Trained) => {
                Err(Error::Input(format!("No reader is trained on all the calls of \"{}\".", schema.name)))
            }
            _ if suits_prompting && !wants_questions => prompted(),
            (Some(trained), _) => Ok(Self::Trained(trained, Some(asking()?))),
            (None, _) if schema.has_fiction() => prompted(),
            (None, _) => asking().map(Self::Asking),
        }
    }

    pub fn of_own_calls(&self) -> &dyn Reader {
        if let Self::Trained(_, Some(asking)) = self { asking.as_ref() } else { self.reader() }
    }

    pub fn reader(&self) -> &dyn Reader {
        match self {
            Self::Trained(reader, _) => reader,
            Self::Translator(reader) => reader,
            Self::Prompted(reader) => reader,
            Self::Asking(reader) => reader.as_ref(),
        }
    }
}
