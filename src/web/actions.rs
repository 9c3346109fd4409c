//! What the live page can fetch and do.

use super::{Content, Site, locked};
use crate::desk::Checked;
use crate::export::comments::{self, Comment};
use crate::export::page;
use crate::formats::Format;
use crate::project::{self, bible};
use crate::{Error, Manuscript, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

pub(super) const MOST_BYTES: usize = 100_000_000;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Action {
    Dismiss {
        id: String,
    },
    Merge {
        name: String,
        with: String,
    },
    Correct {
        name: String,
        attribute: String,
        quote: String,
        value: String,
    },
    /// By a finding's id and the place of the passage in it, as `3fa9c1d2-0`. One that is not here is left out.
    Download {
        author: String,
        comments: HashMap<String, String>,
    },
}

fn plain(message: &str) -> Content {
    ("text/plain; charset=utf-8", message.into())
}

impl Site {
    pub(super) fn get(&self, name: &str) -> Result<Option<Content>> {
        Ok(Some(match name {
            "" => ("text/html; charset=utf-8", self.page()?.into()),
            "live.js" => ("text/javascript", include_str!("live.js").into()),
            "status" => ("application/json", json!(*locked(&self.status)).to_string().into()),
            _ => return Ok(None),
        }))
    }

    pub(super) fn post(&self, name: &str, query: &str, body: &mut dyn Read) -> Result<Option<Content>> {
        let mut bytes = Vec::new();
        body.take(MOST_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|_| Error::Input("The upload broke off.".into()))?;
        if bytes.len() > MOST_BYTES {
            return Err(Error::Input(format!("The upload is past the limit of {} MB.", MOST_BYTES / 1_000_000)));
        }
        match name {
            "upload" => self.upload(&percent_encoding::percent_decode_str(query).decode_utf8_lossy(), &bytes).map(Some),
            "do" => {
                let action = serde_json::from_slice(&bytes)
                    .map_err(|cause| Error::Input(format!("The request is malformed: {cause}.")))?;
                act(
                    &*self.desk.checked().pop().ok_or_else(|| Error::Input("No story has been checked yet.".into()))?,
                    action,
                )
                .map(Some)
            }
            _ => Ok(None),
        }
    }

    fn page(&self) -> Result<String> {
        let revision = locked(&self.status).revision;
        let mut context = json!({ "title": "storyworld", "kinds": {}, "characters": [], "findings": [] });
        if let Some(checked) = self.desk.checked().pop() {
            context = page::context(&checked.story, &checked.report);
            context["author"] = checked.job.author.as_str().into();
            for (index, finding) in checked.report.findings.iter().enumerate() {
                let own = (0..finding.sentences.len()).filter(|&at| finding.sentences[at] >= checked.story.first);
                let comment = |at: usize| json!({ "key": format!("{}-{at}", finding.id), "chapter": finding.evidence[at].chapter, "text": comments::wording(finding, at) });
                context["findings"][index]["comments"] = own.map(comment).collect::<Value>();
            }
        }
        context["revision"] = revision.into();
        page::render(Some(include_str!("live.html")), &context)
    }

    /// A browser does not tell where a file is. So a copy is kept under its name, with its bible and dismissals.
    fn upload(&self, name: &str, bytes: &[u8]) -> Result<Content> {
        let is_plain = Path::new(name).file_name().is_some_and(|file| file == name)
            && !name.starts_with('.')
            && !name.contains(char::is_control);
        if !is_plain || Format::of(Path::new(name)).is_none_or(|format| format == Format::Scrivener) {
            return Err(Error::Input(
                "Choose one manuscript file, such as a .docx; give a folder or a Scrivener project to the command."
                    .into(),
            ));
        }
        let data = dirs::data_dir()
            .ok_or_else(|| Error::Input("There is no home folder to keep the copy in; set HOME.".into()))?;
        let folder = data.join("storyworld").join("uploads").join(name);
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).map_err(|cause| Error::unwritable(&folder, &cause))?;
        // A file that cannot be read must not replace the last one that could.
        let (trial, copy) = (folder.join(format!(".{name}")), folder.join(name));
        project::write(&trial, bytes)?;
        let opened = Manuscript::open(&[&trial])
            .map_err(|cause| Error::Input(cause.to_string().replace(&*trial.to_string_lossy(), name)));
        let moved = if opened.is_ok() { std::fs::rename(&trial, &copy) } else { std::fs::remove_file(&trial) };
        opened.and(moved.map_err(|cause| Error::unwritable(&copy, &cause)))?;
        self.desk.forget(&PathBuf::new());
        self.desk.ask(PathBuf::new(), vec![copy]);
        Ok(plain("Checking."))
    }
}

fn act(checked: &Checked, action: Action) -> Result<Content> {
    let Checked { job, story, report } = checked;
    let edit = |edit: bible::Edit| {
        let file = job.options.bible.clone().unwrap_or_default();
        bible::write(&file, story, &report.cited(), Some(edit)).map(|()| plain("Noted in the story bible."))
    };
    match action {
        Action::Dismiss { id } => checked
            .dismiss(&id)
            .unwrap_or_else(|| Err(Error::Input("That finding is gone.".into())))
            .map(|_| plain("Dismissed.")),
        Action::Merge { name, with } => edit(bible::Edit::Merge { name: &name, with: &with }),
        Action::Correct { name, attribute, quote, value } => {
            edit(bible::Edit::Correct { name: &name, attribute: &attribute, quote: &quote, value: &value })
        }
        Action::Download { author, mut comments } => {
            let mut chosen = comments::usual(story, &[]);
            for finding in &report.findings {
                let comment = |(at, &sentence)| {
                    Some(Comment { sentence, text: comments.remove(&format!("{}-{at}", finding.id))? })
                };
                chosen.extend(
                    finding
                        .sentences
                        .iter()
                        .enumerate()
                        .filter_map(comment)
                        .filter(|comment| !comment.text.trim().is_empty()),
                );
            }
            Ok((
                "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
                comments::write(story, chosen, &author)?,
            ))
        }
    }
}
