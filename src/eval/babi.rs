//! bAbI (Weston et al., 2015): all its tasks by the logic modules, or task 2 as CoRRPUS does it.

use super::puzzles::{self, Manner, Puzzle};
use super::trial::failed_stage;
use super::{Method, Outcome, Trial, malformed, read};
use crate::english::words;
use crate::{Manuscript, Result, ask};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

/// Table 1 of CoRRPUS: Codex, but GPT-3 for `steps`.
const PAPER: [(&str, f64); 6] = [
    ("abstract", 0.991),
    ("specific", 0.787),
    ("comment", 0.67),
    ("asking", 0.578),
    ("steps", 0.464),
    ("dual-system", 1.0),
];

struct Question {
    story: usize,
    /// The sentences that come before it.
    end: usize,
    text: String,
    label: String,
}

/// Lines are `N sentence` or `N question<TAB>answer<TAB>support`, and N = 1 starts a story.
fn load(path: &Path, stories: &mut Vec<Vec<String>>, questions: &mut Vec<Question>) -> Result<()> {
    let mut last = 0;
    for (number, line) in (1..).zip(read(path)?.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let mistake = |problem: &str| malformed(path, format!("line {number}: {problem}"));
        let numbered = line.trim().split_once(' ').and_then(|(index, rest)| Some((index.parse::<usize>().ok()?, rest)));
        let (index, rest) = numbered.ok_or_else(|| mistake("it does not start with a number and a space"))?;
        if index == 1 {
            stories.push(Vec::new());
        } else if index != last + 1 {
            return Err(mistake(&format!("it is numbered {index}, not 1 or {}", last + 1)));
        }
        last = index;
        let story = stories.len() - 1;
        match rest.split('\t').map(str::trim).collect::<Vec<_>>()[..] {
            [sentence] if !sentence.ends_with('?') => stories[story].push(sentence.into()),
            _ if stories[story].is_empty() => return Err(mistake("a question comes before its story")),
            [text, label, ..] if !label.is_empty() => {
                questions.push(Question { story, end: stories[story].len(), text: text.into(), label: label.into() });
            }
            _ => return Err(mistake("a question needs a tab and its answer after it")),
        }
    }
    Ok(())
}

/// The questions of the files that are in this format.
pub(super) fn puzzles(trial: &Trial) -> Result<Vec<Puzzle>> {
    let mut puzzles = Vec::new();
    for path in trial.files(".txt")?.iter().filter(|path| !path.ends_with("LICENSE.txt")) {
        let (mut stories, mut questions) = (Vec::new(), Vec::new());
        load(path, &mut stories, &mut questions)?;
        puzzles.extend(questions.into_iter().map(|Question { story, end, text, label }| Puzzle {
            group: trial.group(path),
            story: stories[story][..end].join("\n\n"),
            question: text,
            label,
            ..Puzzle::default()
        }));
    }
    Ok(puzzles)
}

fn spell(puzzle: &Puzzle, parts: &[String]) -> String {
    const COUNTS: [&str; 10] = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let part = |part: &String| match part.parse::<usize>().ok().and_then(|count| COUNTS.get(count)) {
        Some(count) => (*count).to_owned(),
        None if puzzle.question.starts_with("How do") => part.chars().take(1).collect(),
        None => part.clone(),
    };
    parts.iter().map(part).collect::<Vec<_>>().join(",")
}

/// The things that someone carries may come in any order.
fn is_right(puzzle: &Puzzle, prediction: &str) -> bool {
    let parts = |text: &str| {
        let mut parts: Vec<String> = text.split(',').map(|part| part.trim().to_lowercase()).collect();
        if !puzzle.question.starts_with("How do") {
            parts.sort();
        }
        parts
    };
    parts(prediction) == parts(&puzzle.label)
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    if !trial.checker.schema.modules.is_empty() {
        let form = "Answer in one word, or with a list of words or of compass directions.";
        return puzzles::run(trial, puzzles(trial)?, &Manner { spell, is_right, form, ..Manner::USUAL });
    }
    let (mut stories, mut questions) = (Vec::new(), Vec::new());
    let is_task_two = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("qa2_"));
    let files = trial.files(".txt")?;
    let has_tasks = files.iter().any(|path| is_task_two(path));
    for path in files.iter().filter(|path| !has_tasks || is_task_two(path)) {
        load(path, &mut stories, &mut questions)?;
    }
    let questions = trial.sample(questions)?;
    let lines = match trial.method {
        None => through_the_world(trial, &stories, &questions)?,
        Some(method) => by_asking(trial, &stories, &questions, method == Method::Steps)?,
    };
    let count = |test: &dyn Fn(&Value) -> bool| lines.iter().filter(|line| test(line)).count();
    let failed = count(&|line| line["failed"] == "reader" || line["failed"] == "sandbox");
    let (right, unanswered) = (count(&|line| line["right"] == true), count(&|line| line["failed"] == "answer"));
    Ok(Outcome { failed, ..Outcome::of_share(right, lines.len(), lines) }.with("unanswered", unanswered).beside(&PAPER))
}

fn line(question: &Question, answer: Option<String>, stage: Option<&str>, workings: Value) -> Value {
    let prediction = answer.map(|answer| answer.to_lowercase());
    let failed = stage.or(prediction.is_none().then_some("answer"));
    let right = failed.is_none() && prediction == Some(question.label.to_lowercase());
    json!({ "question": question.text, "prediction": prediction, "label": question.label, "right": right, "failed": failed, "workings": workings })
}

fn through_the_world(trial: &Trial, stories: &[Vec<String>], questions: &[Question]) -> Result<Vec<Value>> {
    // Each story is read once, up to its last question. No sentence's code depends on a later one.
    let ends: BTreeMap<usize, usize> = questions.iter().map(|question| (question.story, question.end)).collect();
    let manuscript = |(story, end): (usize, usize)| {
        Ok((story, Manuscript::from_text("story.txt", &stories[story][..end].join("\n\n"))?))
    };
    let manuscripts: BTreeMap<usize, Manuscript> = ends.into_iter().map(manuscript).collect::<Result<_>>()?;
    trial.read_ahead(manuscripts.values())?;
    trial.each(questions, |question| {
        let (checker, manuscript) = (trial.checker, &manuscripts[&question.story]);
        let bytes: usize = stories[question.story][..question.end].iter().map(|sentence| sentence.len() + 2).sum();
        let end = manuscript.sentences.partition_point(|sentence| sentence.span.start < bytes);
        let story = checker.understand(manuscript, None)?;
        let answer = ask::answer(checker, checker.reader(), &story, end, &question.text)?.answer;
        Ok(line(question, answer, failed_stage(&story, end), trial.workings(&story, end)))
    })
}

fn by_asking(trial: &Trial, stories: &[Vec<String>], questions: &[Question], in_steps: bool) -> Result<Vec<Value>> {
    let (file, opening, most_tokens) = if in_steps { ("steps", "Steps:", 100) } else { ("plain", "Answer:", 12) };
    let template = trial.checker.definitions.text(&format!("prompts/babi-{file}.txt"))?;
    let message = |question: &Question| {
        let story = stories[question.story][..question.end].join(" ");
        words::fill(&template, &[("story", &story), ("question", &question.text)])
    };
    trial.replies(&questions.iter().map(message).collect::<Vec<_>>(), opening, most_tokens)?;
    trial.each(questions, |question| {
        let reply = trial.replies(&[message(question)], opening, most_tokens)?.remove(0).map(|reply| reply.text);
        // The last word that counts of the answer, be that a word or a sentence.
        let word = |text: &String| {
            let answer = text
                .split_once("Answer:")
                .map_or(&text[..], |(_, answer)| answer.trim_start().split(['.', '\n']).next().unwrap_or(answer));
            words::split(answer).into_iter().map(|word| word.lower).rfind(|word| !words::is_function_word(word))
        };
        let workings = json!({ "prompt": message(question), "reply": reply.as_ref().unwrap_or_else(|cause| cause) });
        Ok(line(question, reply.as_ref().ok().and_then(word), reply.is_err().then_some("reader"), workings))
    })
}
