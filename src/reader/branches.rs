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
use crate::models::tree::{Seen, Tree};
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

/// A window that is under way.
struct Draft {
    tokens: Vec<Token>,
    /// Where its sentences lie among the tokens, until they have been read.
    sentences: Vec<Range<usize>>,
    replies: Vec<Reply>,
    /// Each with the index of the step that it waits for.
    waiting: Vec<(usize, Branch)>,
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

    /// Gives each window's replies with its index. One that does not fit is halved, so that a failure costs as few sentences as can be.
    pub fn write(
        &mut self,
        windows: &mut dyn Iterator<Item = (usize, Window)>,
        give: &mut dyn FnMut(usize, Vec<Reply>),
    ) {
        let mut drafts: Vec<Option<(usize, Window, Draft)>> = self.model.lanes.iter().map(|_| None).collect();
        let mut failed = Vec::new();
        loop {
            // One lane at a time reads prose, and the others write alongside.
            let is_reading = drafts.iter().flatten().any(|(.., draft)| draft.replies.is_empty());
            if let Some(lane) = drafts.iter().position(Option::is_none).filter(|_| !is_reading)
                && let Some((index, window)) = windows.next()
            {
                match self.begin(lane, &window) {
                    Ok(draft) => drafts[lane] = Some((index, window, draft)),
                    Err(cause) => failed.push((index, window, cause.to_string())),
                }
                continue;
            }
            if drafts.iter().all(Option::is_none) {
                break;
            }
            let ran = self.model.run().map_err(|cause| cause.to_string());
            for (lane, slot) in drafts.iter_mut().enumerate() {
                let Some((index, window, mut draft)) = slot.take() else { continue };
                match ran.clone().and_then(|()| self.go_on(lane, &mut draft).map_err(|cause| cause.to_string())) {
                    Ok(true) => *slot = Some((index, window, draft)),
                    Ok(false) => give(index, draft.replies),
                    Err(cause) => {
                        self.model.lanes[lane].clear();
                        failed.push((index, window, cause));
                    }
                }
            }
        }
        for (index, window, cause) in failed {
            let mut halves = [vec![Err(cause)], Vec::new()];
            if window.sentences.len() - window.context > 1 {
                self.write(&mut window.halves().into_iter().enumerate(), &mut |half, replies| halves[half] = replies);
            }
            give(index, halves.concat());
        }
    }

    fn begin(&mut self, lane: usize, window: &Window) -> Result<Draft> {
        let (tokens, sentences) = self.prose(window)?;
        let mut steps = Step::run(&tokens, 0, 0);
        sentences.iter().for_each(|words| steps[words.end].wants_logits = true);
        self.model.lanes[lane].clear();
        self.model.lanes[lane].queue(&steps)?;
        Ok(Draft { tokens, sentences, replies: Vec::new(), waiting: Vec::new() })
    }

    /// Chooses each branch's next token, if the model has seen the last. Says whether there is more to do.
    fn go_on(&mut self, lane: usize, draft: &mut Draft) -> Result<bool> {
        let Some(seen) = self.model.lanes[lane].take() else { return Ok(true) };
        for (sentence, words) in draft.sentences.drain(..).enumerate() {
            let states = words.clone().map(|at| (draft.tokens[at], &seen[at].state[..]));
            draft.replies.push(Ok(Reading { hooks: hooks::of(&self.hooks, states), ..Reading::default() }));
            let branch = Branch {
                sentence,
                length: words.end + 1,
                called_for: 1.0,
                lines_left: MOST_LINES,
                ..Branch::default()
            };
            draft.waiting.push((words.end, branch));
        }
        let mut live = Vec::new();
        for (index, branch) in draft.waiting.drain(..) {
            let sentence = branch.sentence;
            match self.advance(lane, branch, &seen[index]) {
                Some(branches) => live.extend(branches),
                None => draft.replies[sentence] = Err("the model had no token that the grammar allows".into()),
            }
        }
        live.retain_mut(|branch| finish_line(self.grammar, branch, &mut draft.replies[branch.sentence]));
        let steps: Vec<Step> =
            live.iter().flat_map(|branch| Step::run(&[branch.chosen], branch.length, branch.sequence)).collect();
        self.model.lanes[lane].queue(&steps)?;
        draft.waiting =
            live.into_iter().map(|branch| Branch { length: branch.length + 1, ..branch }).enumerate().collect();
        Ok(!steps.is_empty())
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
    fn advance(&mut self, lane: usize, mut branch: Branch, seen: &Seen) -> Option<Vec<Branch>> {
        let mut chances = seen.probabilities();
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
        let may_fork = is_choice && self.model.lanes[lane].sequences() < MOST_BRANCHES;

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
                next.sequence = self.model.lanes[lane].branch(branch.sequence, branch.length);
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
