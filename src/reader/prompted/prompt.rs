//! A prompt in one of the three styles, made from a schema and its examples. The examples are
//! written once, as calls; the other styles show what those calls do when they are run.

use crate::definitions::Definitions;
use crate::english::{phrases, words};
use crate::reader::labels::{self, Labelled};
use crate::schema::Schema;
use crate::schema::forms::{self, Style};
use crate::{Error, Result, sandbox};
use std::path::Path;

pub(crate) struct Prompt {
    pub style: Style,
    /// The task and the stubs.
    head: String,
    manners: String,
    is_one_list: bool,
    pub(super) examples: Vec<Vec<Labelled>>,
}

impl Prompt {
    pub fn new(schema: &Schema, definitions: &Definitions, style: Style, shots: Option<usize>) -> Result<Self> {
        let (name, text) = schema.examples(definitions);
        let mut examples = labels::parse(&name, &text, Path::new(""))?;
        if let Some(shots) = shots.filter(|&shots| shots > examples.len()) {
            return Err(Error::Input(format!("{name} has {} example stories, not {shots}.", examples.len())));
        }
        examples.truncate(shots.unwrap_or(usize::MAX));
        for story in &mut examples {
            let outcomes = sandbox::run(schema, story.iter().map(|sentence| sentence.calls.join("\n")).collect())?;
            for (sentence, outcome) in story.iter_mut().zip(outcomes) {
                let updates = outcome
                    .map_err(|cause| Error::Definition(format!("{name}, under \"{}\": {cause}.", sentence.text)))?;
                let assigned = |update: &sandbox::Update| {
                    Some(forms::assignment(schema.call(&update.call)?, &update.standing, &update.values, update.undoes))
                };
                if style != Style::Abstract {
                    sentence.calls = updates.iter().filter_map(assigned).collect();
                }
            }
        }
        let template = definitions.text(&format!("prompts/{}.txt", style.name()))?;
        let head = words::fill(&template, &[("declarations", &schema.declarations(style))]).trim_end().to_owned();
        let is_one_list = style == Style::Abstract && !schema.needs_context;
        Ok(Self { style, head, is_one_list, manners: definitions.text("prompts/served.txt")?, examples })
    }

    pub fn shots(&self) -> usize {
        self.examples.len()
    }

    /// All that an embedded model is shown before a story.
    pub fn opening(&self) -> String {
        // A sentence that is read alone would otherwise be taken for the opening of a story.
        let title = |number: usize| if self.is_one_list { String::new() } else { format!("\n\n\n# Story {number}") };
        let mut text = self.head.clone() + if self.is_one_list { "\n" } else { "" };
        for (number, story) in (1..).zip(&self.examples) {
            text += &title(number);
            text.extend(story.iter().map(|sentence| self.heading(&sentence.text, None) + &self.body(&sentence.calls)));
        }
        text + &title(self.examples.len() + 1)
    }

    /// What a server is told, before the examples.
    pub fn system(&self) -> String {
        format!("{}{}", self.manners, self.head)
    }

    /// The name of a sentence's function, in the style that has them.
    pub fn function(&self, sentence: &str) -> Option<String> {
        let plain = sentence.replace('\'', "").to_lowercase();
        let parts: Vec<&str> = phrases!("[a-z0-9]+").find_iter(&plain).map(|part| part.as_str()).collect();
        // One word alone may be a keyword.
        let is_a_name = parts.len() > 1 && !parts[0].starts_with(|first: char| first.is_ascii_digit());
        (self.style == Style::Specific)
            .then(|| format!("{}{}", if is_a_name { "" } else { "sentence_" }, parts.join("_")))
    }

    /// With the line break before it. A server's sentences are numbered, so that its reply can be matched to them.
    pub fn heading(&self, sentence: &str, number: Option<usize>) -> String {
        let is_plain = || words::split(sentence).iter().all(|word| word.text.is_ascii());
        match (self.function(sentence), number) {
            (Some(name), None) if is_plain() => format!("\n\ndef {name}():"),
            (Some(name), None) => format!("\n\n# {sentence}\ndef {name}():"),
            (Some(name), Some(number)) => format!("\n\ndef s{number}_{name}():"),
            (None, None) => format!("\n## {sentence}"),
            (None, Some(number)) => format!("\n## {number}"),
        }
    }

    pub fn indent(&self) -> &'static str {
        if self.style == Style::Specific { "    " } else { "" }
    }

    pub fn body(&self, lines: &[String]) -> String {
        if lines.is_empty() && self.style == Style::Specific {
            return "\n    pass".into();
        }
        lines.iter().map(|line| format!("\n{}{line}", self.indent())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::named;

    #[test]
    fn the_other_styles_show_what_the_calls_do() {
        let opening = |style| Prompt::new(&named("babi"), &Definitions::default(), style, Some(1)).unwrap().opening();
        assert!(opening(Style::Abstract).contains("the cellar.\nworld.go(\"Priya\", \"cellar\")\n## Oskar"));
        assert!(opening(Style::Comment).contains(
            "the cellar.\nworld[\"Priya\"].location = \"cellar\"\nworld[\"lantern\"].location = \"cellar\"\n## Oskar"
        ));
        let specific = opening(Style::Specific);
        assert!(specific.contains("def priya_left_the_lantern():\n    world[\"Priya\"].inventory.remove(\"lantern\")"));
        assert!(specific.ends_with("# Story 2") && !specific.contains("def go("));
    }

    #[test]
    fn a_value_with_braces_stays_text() {
        assert_eq!(words::fill("{a} {x} {b}", &[("a", "{b}"), ("b", "2")]), "{b} {x} 2");
    }
}
