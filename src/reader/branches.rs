//! Writes the calls of all a window's sentences side by side.
//!
//! The prose is read once, each sentence as `## text` and a line break. After a line break the
//! model writes either `##`, for nothing more to record, or a call. So each sentence gets a branch
//! that sees the prose up to its own end, and its own code only. Where a second call name or a
//! second person is likely too, a side branch finishes that one line: one side of a true conflict
//! is often a weak call.

use super::{Line, Reply, Window};
use crate::Result;
use crate::models::llama::{Decoder, LanguageModel, SEQUENCES, Step, Token};
use crate::schema::grammar::{Grammar, Place};

/// A line is begun, or a side branch taken, only if it is this likely.
const LEAST: f32 = 0.12;
/// A line that has become this unlikely is given up, with the rest of its branch.
const HOPELESS: f32 = 0.04;
const MOST_LINES: usize = 8;

pub(super) struct Writer<'a> {
    model: &'a LanguageModel,
    decoder: Decoder<'a>,
    grammar: &'a Grammar,
    pieces: Vec<Vec<u8>>,
    /// `##`
    done: Token,
    sequences_used: usize,
}

#[derive(Clone)]
struct Branch {
    sentence: usize,
    sequence: usize,
    /// Tokens that the model has seen, and those chosen since.
    length: usize,
    pending: Vec<Token>,
    written: Vec<u8>,
    called_for: f32,
    parts: Vec<f32>,
    lines_left: usize,
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a LanguageModel, grammar: &'a Grammar) -> Result<Self> {
        Ok(Self {
            model,
            decoder: model.decoder()?,
            grammar,
            pieces: model.pieces(),
            done: model.tokens(b"##")[0],
            sequences_used: 0,
        })
    }

    /// A window that does not fit is halved, so that a failure costs as few sentences as can be.
    pub fn write(&mut self, window: &Window) -> Vec<Reply> {
        let wanted = window.sentences.len() - window.context;
        match self.try_write(window) {
            Ok(replies) => replies,
            Err(cause) if wanted == 1 => vec![Err(cause.to_string())],
            Err(_) => {
                let middle = window.context + wanted / 2;
                let mut replies =
                    self.write(&Window { sentences: &window.sentences[..middle], context: window.context });
                replies.extend(self.write(&Window { sentences: &window.sentences[middle - 1..], context: 1 }));
                replies
            }
        }
    }

    fn try_write(&mut self, window: &Window) -> Result<Vec<Reply>> {
        self.decoder.clear();
        self.sequences_used = 1;
        let (mut steps, mut waiting) = self.prose(window);
        let mut replies: Vec<Reply> = vec![Ok(Vec::new()); waiting.len()];
        while !waiting.is_empty() {
            self.decoder.feed(&steps)?;
            let mut live = Vec::new();
            for (index, branch) in waiting {
                let sentence = branch.sentence;
                match self.advance(branch, self.decoder.probabilities(index))? {
                    Some(branches) => live.extend(branches),
                    None => replies[sentence] = Err("the model had no token that the grammar allows".into()),
                }
            }
            live.retain_mut(|branch| finish_line(branch, &mut replies[branch.sentence]));
            (steps, waiting) = (Vec::new(), Vec::new());
            for mut branch in live {
                let last = branch.length + branch.pending.len() - 1;
                let pending = (branch.length..).zip(branch.pending.drain(..));
                steps.extend(pending.map(|(position, token)| Step {
                    token,
                    position,
                    sequence: branch.sequence,
                    wants_logits: position == last,
                }));
                branch.length = last + 1;
                waiting.push((steps.len() - 1, branch));
            }
        }
        Ok(replies)
    }

    /// The window as sequence 0, and for each sentence its last step and its branch.
    fn prose(&self, window: &Window) -> (Vec<Step>, Vec<(usize, Branch)>) {
        let (mut tokens, mut branches) = (vec![self.model.start()], Vec::new());
        for (index, text) in window.sentences.iter().enumerate() {
            tokens.extend(self.model.tokens(format!("## {text}").as_bytes()));
            tokens.extend(self.model.tokens(b"\n"));
            if let Some(sentence) = index.checked_sub(window.context) {
                let (pending, written, parts) = Default::default();
                let branch = Branch {
                    sentence,
                    sequence: 0,
                    length: tokens.len(),
                    pending,
                    written,
                    called_for: 1.0,
                    parts,
                    lines_left: MOST_LINES,
                };
                branches.push((tokens.len() - 1, branch));
            }
        }
        let step = |(position, token)| Step {
            token,
            position,
            sequence: 0,
            wants_logits: branches.iter().any(|(end, _)| *end == position),
        };
        (tokens.into_iter().enumerate().map(step).collect(), branches)
    }

    /// What a branch becomes with its next token: nothing if it has no more to say, two if it forks.
    fn advance(&mut self, mut branch: Branch, mut chances: Vec<f32>) -> Result<Option<Vec<Branch>>> {
        if branch.written.is_empty() {
            let more = 1.0 - std::mem::take(&mut chances[self.done]);
            branch.called_for *= more;
            if branch.called_for < LEAST {
                return Ok(Some(Vec::new()));
            }
            chances.iter_mut().for_each(|chance| *chance /= more);
        }
        let mut ranked: Vec<(Token, f32)> =
            chances.into_iter().enumerate().filter(|(_, chance)| *chance > 0.0).collect();
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let part = self.grammar.place(&branch.written).map_or(0, |place| place.part);
        let so_far = branch.called_for * branch.parts.iter().skip(1).product::<f32>();
        if branch.called_for * branch.parts.iter().take(3).skip(1).product::<f32>() < HOPELESS {
            return Ok(Some(Vec::new()));
        }
        let is_choice =
            (part == 1 && branch.written.ends_with(b".")) || (part == 2 && branch.written.ends_with(b"(\""));
        let may_fork = is_choice && self.sequences_used < SEQUENCES;

        let mut taken = Vec::new();
        for (token, chance) in ranked {
            let most = if may_fork && so_far * chance >= LEAST { 2 } else { 1 };
            if taken.len() >= most {
                break;
            }
            let written = [&branch.written[..], &self.pieces[token]].concat();
            let Some(Place { forced, .. }) = self.grammar.place(&written).filter(|_| !self.pieces[token].is_empty())
            else {
                continue;
            };
            let mut next = Branch { written: [written, forced.clone()].concat(), ..branch.clone() };
            next.pending = [vec![token], self.forced_tokens(&forced)].concat();
            next.parts.resize(part + 1, 1.0);
            next.parts[part] *= chance;
            if !taken.is_empty() {
                next.lines_left = 1;
            }
            if !taken.is_empty() || branch.sequence == 0 {
                next.sequence = self.sequences_used;
                self.sequences_used += 1;
                self.decoder.branch(branch.sequence, next.sequence, branch.length)?;
            }
            taken.push(next);
        }
        Ok(Some(taken).filter(|taken| !taken.is_empty()))
    }

    /// In training, a call and its line break were encoded apart.
    fn forced_tokens(&self, forced: &[u8]) -> Vec<Token> {
        let (code, line_break) = forced.split_at(forced.strip_suffix(b"\n").unwrap_or(forced).len());
        [code, line_break]
            .into_iter()
            .filter(|part| !part.is_empty())
            .flat_map(|part| self.model.tokens(part))
            .collect()
    }
}

/// Moves a finished line into its reply. Says whether the branch goes on.
fn finish_line(branch: &mut Branch, reply: &mut Reply) -> bool {
    let Ok(lines) = reply else { return false };
    if !branch.written.ends_with(b"\n") {
        return true;
    }
    let code = String::from_utf8_lossy(&std::mem::take(&mut branch.written)).trim_end().to_owned();
    let line = Line { code, called_for: branch.called_for, parts: std::mem::take(&mut branch.parts) };
    match lines.iter_mut().find(|earlier| earlier.code == line.code) {
        Some(earlier) if earlier.probability() < line.probability() => *earlier = line,
        Some(_) => {}
        None => lines.push(line),
    }
    branch.lines_left -= 1;
    branch.lines_left > 0
}
