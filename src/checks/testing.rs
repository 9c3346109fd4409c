//! Story in, findings out, with recorded replies in place of the reader. The VM, the solver and the
//! entailment model are the real ones.

use crate::project::bible::Bible;
use crate::reader::{Line, Reader, Reading, Reply, Window, labels};
use crate::story::Story;
use crate::workers::Done;
use crate::{Checker, Manuscript, Options, Report, Result};
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// One checker for all tests, so that the model is loaded once.
pub(crate) fn checker() -> MutexGuard<'static, Checker> {
    static CHECKER: LazyLock<Mutex<Checker>> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        let mut checker =
            Checker::new(Options { cache_dir: Some(folder.path().into()), ..Options::default() }).unwrap();
        checker.judge.cache = crate::store::Cache::in_memory();
        Mutex::new(checker)
    });
    CHECKER.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(crate) struct Recorded(Vec<labels::Labelled>);

impl Reader for Recorded {
    fn identity(&self) -> String {
        format!("{:?}", self.0)
    }

    fn read(&self, windows: &[&Window], answer: Done<Vec<Reply>>) -> Result<()> {
        let reply = |text: &&str| {
            let recorded =
                self.0.iter().find(|sentence| sentence.text == *text).unwrap_or_else(|| panic!("no reply for {text}"));
            let line = |code: &String| Line { code: code.clone(), called_for: 0.9, parts: Vec::new() };
            Ok(Reading { lines: recorded.calls.iter().map(line).collect(), ..Reading::default() })
        };
        windows.iter().enumerate().try_for_each(|(index, window)| {
            answer(index, window.sentences[window.context..].iter().map(reply).collect())
        })
    }
}

/// Each line is a paragraph of one sentence, then `|` before each of its calls. A line `===` ends a premise.
pub(crate) fn story(checker: &Checker, annotated: &str) -> Story {
    story_with(checker, annotated, &Bible::default(), false)
}

/// If it `is_series`, a line `===` ends a book.
pub(crate) fn story_with(checker: &Checker, annotated: &str, bible: &Bible, is_series: bool) -> Story {
    let as_labels = |line: &str| {
        if line.trim() == "===" { "===\n".into() } else { format!("## {}\n", line.trim().replace(" | ", "\n")) }
    };
    let passages =
        labels::parse("test", &annotated.trim().lines().map(as_labels).collect::<String>(), Path::new("")).unwrap();
    let prose = |passage: &Vec<labels::Labelled>| {
        Manuscript::from_text(
            "story.txt",
            &passage.iter().map(|sentence| format!("{}\n\n", sentence.text)).collect::<String>(),
        )
        .unwrap()
    };
    let mut texts: Vec<Manuscript> = passages.iter().map(prose).collect();
    let story = texts.pop().unwrap();
    let (premise, canon) = if is_series { (None, &texts[..]) } else { (texts.first(), &[][..]) };
    checker.understand_with(&Recorded(passages.concat()), &story, premise, canon, bible).unwrap()
}

pub(crate) fn report(annotated: &str) -> Report {
    let checker = checker();
    let story = story(&checker, annotated);
    checker.report(&story, &checker.candidates(&story).unwrap())
}

#[track_caller]
pub(super) fn trips(check: &super::Check, annotated: &str) {
    let report = report(annotated);
    assert_eq!(
        report.findings.iter().map(|finding| finding.check.as_str()).collect::<Vec<_>>(),
        [check.name],
        "score {}:\n{annotated}",
        report.score
    );
}

#[track_caller]
pub(super) fn passes(annotated: &str) {
    let report = report(annotated);
    assert!(report.findings.is_empty() && report.coverage.failed == 0, "{report}");
}
