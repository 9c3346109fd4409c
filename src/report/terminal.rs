//! Reports as a novelist reads them in a terminal.

use crate::{Answer, Coverage, Detail, Difference, Passage, Report, World};
use std::fmt::{Display, Formatter, Result};

const WIDTH: usize = 88;
/// The JSON and the page list them all.
const MOST_UNREAD: usize = 20;

/// Story text may hold escape codes, which a terminal would obey.
fn write_wrapped(out: &mut Formatter, first: &str, indent: &str, text: &str) -> Result {
    let plain = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    let options = textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(indent).break_words(false);
    let options = options
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&plain, options))
}

fn write_passage(out: &mut Formatter, passage: &Passage) -> Result {
    write_wrapped(out, "   ", "   ", &format!("{}, line {} ({})", passage.chapter, passage.line, passage.file))?;
    write_wrapped(out, "   | ", "   | ", &passage.quote)
}

fn write_proof(out: &mut Formatter, proof: &[String]) -> Result {
    let steps: Vec<&str> = proof.iter().map(|step| step.trim_end_matches('.')).collect();
    write_wrapped(out, "   Why: ", "   ", &format!("{}.", steps.join("; ")))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn write_unread(out: &mut Formatter, coverage: &Coverage) -> Result {
    if coverage.failed > 0 {
        writeln!(
            out,
            "{} of {} could not be read, and may hide errors:",
            coverage.failed,
            counted(coverage.sentences, "sentence")
        )?;
    }
    coverage.unread.iter().take(MOST_UNREAD).try_for_each(|unread| {
        write_wrapped(
            out,
            "   ",
            "   ",
            &format!("{}, line {}: {}", unread.passage.file, unread.passage.line, unread.reason),
        )
    })
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for (number, finding) in (1..).zip(&self.findings) {
            write_wrapped(out, &format!("{number}. "), "   ", &finding.message)?;
            for passage in &finding.evidence {
                writeln!(out)?;
                write_passage(out, passage)?;
            }
            writeln!(out)?;
            write_proof(out, &finding.proof)?;
            writeln!(out, "   [{}, confidence {:.2}, id {}]\n", finding.check, finding.confidence, finding.id)?;
        }
        if let Some(since) = &self.since {
            let fixed = since.fixed.iter().map(|finding| format!("Fixed: {}", finding.in_brief()));
            let changed = since.facts.iter().map(|fact| format!("Changed: {fact}"));
            fixed.chain(changed).try_for_each(|line| write_wrapped(out, "", "   ", &line))?;
        }
        writeln!(out, "{}", self.summary())?;
        write_unread(out, &self.coverage)
    }
}

impl Report {
    pub(crate) fn summary(&self) -> String {
        let (read, new) = (counted(self.coverage.read, "sentence"), if self.since.is_some() { "new " } else { "" });
        let mut summary = match self.findings.len() {
            0 => format!(
                "Nothing {new}found in the {read} read. It finds only some slips, so this is no proof that there are none."
            ),
            count => format!("{} in the {read} read.", counted(count, &format!("{new}possible continuity error"))),
        };
        let hidden =
            [(self.since.as_ref().map_or(0, |since| since.unchanged), "as before"), (self.dismissed, "dismissed")];
        summary.extend(hidden.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!(" {count} {why}.")));
        summary
    }
}

impl Display for World {
    fn fmt(&self, out: &mut Formatter) -> Result {
        if let Some(step) = &self.step {
            writeln!(out, "After sentence {}:", step.number)?;
            write_passage(out, &step.sentence)?;
            writeln!(out, "{}", if step.changes.is_empty() { "It changed nothing." } else { "It changed:" })?;
            step.changes.iter().try_for_each(|change| write_wrapped(out, "   ", "      ", &change.to_string()))?;
            writeln!(out)?;
        }
        let people =
            self.characters.iter().map(|character| (&character.name, &character.aliases[..], &character.details));
        let things = self.things.iter().map(|thing| (&thing.name, &[][..], &thing.details));
        for (name, aliases, details) in people.chain(things) {
            let also = if aliases.is_empty() { String::new() } else { format!(" (also {})", aliases.join(", ")) };
            write_wrapped(out, "", "   ", &format!("{name}{also}"))?;
            for Detail { attribute, value, evidence } in details {
                write_wrapped(
                    out,
                    "   ",
                    "      ",
                    &format!("{attribute}: {value} ({}, line {})", evidence.chapter, evidence.line),
                )?;
            }
        }
        write_unread(out, &self.coverage)
    }
}

impl Display for Difference {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let [from, to] = [&self.from, &self.to].map(|value| value.as_deref().unwrap_or("(none)"));
        write!(out, "{}, {}: {from} -> {to}", self.name, self.attribute)
    }
}

impl Display for Answer {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write_wrapped(out, "", "", &self.in_words())?;
        for passage in &self.evidence {
            writeln!(out)?;
            write_passage(out, passage)?;
        }
        if !self.proof.is_empty() {
            writeln!(out)?;
            write_proof(out, &self.proof)?;
        }
        write_unread(out, &self.coverage)
    }
}

impl Answer {
    pub(crate) fn in_words(&self) -> String {
        match (&self.answer, &self.reason) {
            (Some(answer), _) if self.source == "model" => {
                format!("{answer} (a language model's answer; check it below)")
            }
            (Some(answer), _) => answer.clone(),
            (None, Some(reason)) => format!("The simulator cannot tell: {reason}."),
            (None, None) => "The story does not say, as far as it was understood.".into(),
        }
    }
}
