//! Writes the calls of all a window's sentences side by side.
//!
//! The prose is read once, each sentence as `## text` and a line break. After a line break the
//! model writes either `##`, for nothing more to record, or a call. So each sentence gets a branch
//! that sees the prose up to its own end, and its own code only. Where a second call name or a
//! second person is likely too, a side branch finishes that one line: one side of a true conflict
//! is often a weak call.

use super::{Line, Reading, Reply, Window, hooks};
use crate::Result;
use crate::models::adapter::Head;
use crate::models::llama::{Step, Token};
use crate::models::tree::Tree;
use crate::schema::grammar::Grammar;
use std::ops::Range;

/// Past this many branches in a window, no side branch is taken.
const MOST_BRANCHES: usize = 96;
/// A line is begun, or a side branch taken, only if it is this likely.
const LEAST: f32 = 0.12;
/// A line that has become this unlikely is given up, with the rest of its branch.
const HOPELESS: f32 = 0.04;
const MOST_LINES: usize = 8;

pub(super) struct Writer<'a> {
    model: Tree,
    grammar: &'a Grammar,
    hooks: Head,
    /// `##`
    done: Token,
}

#[derive(Clone, Default)]
struct Branch {
    sentence: usize,
    sequence: usize,
    /// How many tokens the model has seen, and the one chosen since.
    length: usize,
    chosen: Token,
    written: Vec<u8>,
    called_for: f32,
    parts: Vec<f32>,
    lines_left: usize,
}

impl<'a> Writer<'a> {
    pub fn new(model: Tree, grammar: &'a Grammar, hooks: Head) -> Result<Self> {
        Ok(Self { done: model.tokens("##")?[0], model, grammar, hooks })
    }

    /// A window that does not fit is halved, so that a failure costs as few sentences as can be.
    pub fn write(&mut self, window: &Window) -> Vec<Reply> {
        let wanted = window.sentences.len() - window.context;
        match self.try_write(window) {
            Ok(replies) => replies,
            Err(cause) if wanted == 1 => vec![Err(cause.to_string())],
            Err(_) => window.halves().iter().flat_map(|half| self.write(half)).collect(),
        }
    }

    fn try_write(&mut self, window: &Window) -> Result<Vec<Reply>> {
        self.model.clear();
        let (tokens, sentences) = self.prose(window)?;
        let mut steps = Step::run(&tokens, 0, 0);
        sentences.iter().for_each(|words| steps[words.end].wants_logits = true);
        let mut seen = self.model.feed(&steps)?;
        let (mut replies, mut waiting) = (Vec::new(), Vec::new());
        for (sentence, words) in sentences.into_iter().enumerate() {
            let states = words.clone().map(|at| (tokens[at], &seen[at].state[..]));
            replies.push(Ok(Reading { hooks: hooks::of(&self.hooks, states), ..Reading::default() }));
            let branch = Branch {
                sentence,
                length: words.end + 1,
                called_for: 1.0,
                lines_left: MOST_LINES,
                ..Branch::default()
            };
            waiting.push((words.end, branch));
        }
        loop {
            let mut live = Vec::new();
            for (index, branch) in waiting {
                let sentence = branch.sentence;
                match self.advance(branch, seen[index].probabilities()) {
                    Some(branches) => live.extend(branches),
                    None => replies[sentence] = Err("the model had no token that the grammar allows".into()),
                }
            }
            live.retain_mut(|branch| finish_line(self.grammar, branch, &mut replies[branch.sentence]));
            if live.is_empty() {
                return Ok(replies);
            }
            let steps: Vec<Step> =
                live.iter().flat_map(|branch| Step::run(&[branch.chosen], branch.length, branch.sequence)).collect();
            seen = self.model.feed(&steps)?;
            waiting =
                live.into_iter().map(|branch| Branch { length: branch.length + 1, ..branch }).enumerate().collect();
        }
    }

    /// The window's tokens, and for each sentence to be read those between its `##` and its line break.
    fn prose(&self, window: &Window) -> Result<(Vec<Token>, Vec<Range<usize>>)> {
        let (mut tokens, mut sentences) = (vec![self.model.start()], Vec::new());
        for text in window.sentences {
            let start = tokens.len() + 1;
            tokens.extend(self.model.line(&format!("## {text}"))?);
            sentences.push(start..tokens.len() - 1);
        }
        Ok((tokens, sentences.split_off(window.context)))
    }

    /// What a branch becomes with its next token: nothing if it has no more to say, two if it forks.
    fn advance(&mut self, mut branch: Branch, mut chances: Vec<f32>) -> Option<Vec<Branch>> {
        if branch.written.is_empty() {
            let more = 1.0 - std::mem::take(&mut chances[self.done]);
            branch.called_for *= more;
            if branch.called_for < LEAST {
                return Some(Vec::new());
            }
            chances.iter_mut().for_each(|chance| *chance /= more);
        }
        let mut ranked: Vec<(Token, f32)> =
            chances.into_iter().enumerate().filter(|(_, chance)| *chance > 0.0).collect();
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let so_far = branch.called_for * branch.parts.iter().skip(1).product::<f32>();
        if branch.called_for * branch.parts.iter().take(3).skip(1).product::<f32>() < HOPELESS {
            return Some(Vec::new());
        }
        // The call's name comes first, and after it the first word of whom it is about.
        let is_choice = !branch.written.contains(&b' ');
        let may_fork = is_choice && self.model.sequences() < MOST_BRANCHES;

        let mut taken = Vec::new();
        for (token, chance) in ranked {
            let most = if may_fork && so_far * chance >= LEAST { 2 } else { 1 };
            if taken.len() >= most {
                break;
            }
            let written = [&branch.written[..], &self.model.pieces[token]].concat();
            let Some(part) = self.grammar.part(&written).filter(|_| !self.model.pieces[token].is_empty()) else {
                continue;
            };
            let mut next = Branch { written, chosen: token, ..branch.clone() };
            next.parts.resize(next.parts.len().max(part + 1), 1.0);
            next.parts[part] *= chance;
            if !taken.is_empty() {
                next.lines_left = 1;
            }
            if !taken.is_empty() || branch.sequence == 0 {
                next.sequence = self.model.branch(branch.sequence, branch.length);
            }
            taken.push(next);
        }
        Some(taken).filter(|taken| !taken.is_empty())
    }
}

/// Moves a finished line into its reply. Says whether the branch goes on.
fn finish_line(grammar: &Grammar, branch: &mut Branch, reply: &mut Reply) -> bool {
    let Ok(Reading { lines, .. }) = reply else { return false };
    let Some(code) = grammar.python(&branch.written) else { return true };
    branch.written.clear();
    let line = Line { code, called_for: branch.called_for, parts: std::mem::take(&mut branch.parts) };
    match lines.iter_mut().find(|earlier| earlier.code == line.code) {
        Some(earlier) if earlier.probability() < line.probability() => *earlier = line,
        Some(_) => {}
        None => lines.push(line),
    }
    branch.lines_left -= 1;
    branch.lines_left > 0
}
