//! For training the second look: pairs of sentences, set out exactly as a check would set them out.

use super::{malformed, read};
use crate::definitions::Definitions;
use crate::project::bible::Bible;
use crate::reader::Reading;
use crate::schema::Schema;
use crate::story::Story;
use crate::story::corrections::Corrections;
use crate::{Manuscript, Result};
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
struct Request {
    text: String,
    /// A byte of each sentence.
    pairs: Vec<[usize; 2]>,
}

/// For each line of the file, each of its pairs; `None` where the two are one sentence.
pub(crate) fn of(path: &Path) -> Result<Vec<Vec<Option<[String; 2]>>>> {
    let schema = Schema::load("fiction", &Definitions::default())?;
    let bible = Bible::default();
    let set_out = |request: serde_json::Result<Request>| {
        let request = request.map_err(|cause| malformed(path, cause))?;
        let manuscript = Manuscript::from_text("story.txt", &request.text)?;
        let unread = vec![Ok(Reading::default()); manuscript.sentences.len()];
        let story =
            Story::understand(manuscript, [0; 3], unread, &schema, &Corrections::new(&bible, &Manuscript::default()))?;
        let pair = |bytes: &[usize; 2]| {
            let [earlier, later] = bytes.map(|at| story.manuscript.sentences.partition_point(|one| one.span.end <= at));
            (earlier < later && later < story.len()).then(|| story.setting(earlier, later))
        };
        Ok(request.pairs.iter().map(pair).collect())
    };
    serde_json::Deserializer::from_str(&read(path)?).into_iter().map(set_out).collect()
}
