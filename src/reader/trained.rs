//! The reader that was trained on a schema's calls: a small model with an adapter merged in.

use super::branches::Writer;
use super::question::{self, Quoted};
use super::{Reader, Reply, Window};
use crate::Result;
use crate::definitions::Definitions;
use crate::models::Models;
use crate::models::adapter::Adapter;
use crate::models::tree::{self, Tree};
use crate::schema::Schema;
use crate::schema::grammar::Grammar;
use crate::workers::{self, Done};
use std::path::PathBuf;

/// Raise it when a change to decoding makes cached replies stale.
const DECODING: u32 = 3;

/// Each reads windows of its own, so that none waits for another. Each needs about 700 MB.
const MOST_WORKERS: usize = 4;

pub(crate) struct Trained {
    pub adapter: Adapter,
    grammar: Grammar,
    models: Models,
}

impl Trained {
    /// `None` if the adapter was not trained on this schema's calls.
    pub fn new(schema: &Schema, definitions: &Definitions, models: &Models) -> Result<Option<Self>> {
        let adapter = Adapter::load("fiction", definitions)?;
        let fits = adapter.calls.contains(&schema.calls_hash());
        Ok(fits.then(|| Self { adapter, grammar: Grammar::of(schema), models: models.clone() }))
    }

    /// The converted model, fetched and made first if need be.
    pub fn prepare(&self) -> Result<PathBuf> {
        tree::prepare(&self.adapter, &self.models)
    }
}

impl Reader for Trained {
    fn identity(&self) -> String {
        format!("{} {DECODING}", tree::folder_name(&self.adapter))
    }

    fn read(&self, windows: &[&Window], answer: Done<Vec<Reply>>) -> Result<()> {
        let workers = self.models.threads.min(MOST_WORKERS);
        let serve = |indices: &mut dyn Iterator<Item = usize>, give: &mut dyn FnMut(usize, Vec<Reply>)| {
            let model = Tree::load(&self.adapter, self.models.threads / workers, &self.models)?;
            let mut writer = Writer::new(model, &self.grammar, self.adapter.head("hooks")?)?;
            writer.write(&mut indices.map(|index| (index, *windows[index])), give);
            Ok(())
        };
        workers::share(windows.len(), workers, serve, answer)
    }

    fn answer(&self, sentences: &[&str], question: &str) -> Result<Option<Quoted>> {
        question::answer(Tree::load(&self.adapter, self.models.threads, &self.models)?, sentences, question)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Manuscript, Options};

    #[test]
    fn a_reply_does_not_depend_on_the_windows_read_with_it() {
        let checker = crate::checks::testing::checker();
        let models = Options { threads: Some(1), ..checker.options.clone() }.models(None).unwrap();
        let reader = Trained::new(&checker.schema, &checker.definitions, &models).unwrap().unwrap();
        let story = Manuscript::from_text("story.md", include_str!("../../samples/the-lock-keeper.md")).unwrap();
        let texts = story.texts();
        let windows = [0..14, 14..17, 17..23, 23..24].map(|part| Window { sentences: &texts[part], context: 0 });
        let read = |windows: &[&Window]| {
            let mut replies = vec![String::new(); windows.len()];
            let mut keep = |index: usize, reply: Vec<Reply>| {
                replies[index] = format!("{reply:?}");
                Ok(())
            };
            reader.read(windows, &mut keep).unwrap();
            replies
        };
        let together = read(&windows.each_ref());
        assert!(together[0].contains("blue"), "{}", together[0]);
        assert_eq!(together, windows.each_ref().map(|window| read(&[window]).remove(0)));
    }
}
