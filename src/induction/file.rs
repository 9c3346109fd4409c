//! An induced schema as commented TOML.

use super::{Operator, PERSON};
use crate::schema::Changes;
use std::collections::BTreeSet;
use std::fmt::Write;

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn list<'a>(items: impl IntoIterator<Item = &'a String>) -> String {
    format!("[{}]", items.into_iter().map(|item| quoted(item)).collect::<Vec<_>>().join(", "))
}

pub(super) fn write(operators: &[Operator], texts: &[&str], extends: bool) -> String {
    let comment = |label: &str, at: usize| format!("# {label}: {}\n", texts[at].replace(char::is_control, " "));
    let mut toml = String::from(
        "# Induced by storyworld from a sample of the text. Edit it as you like; docs/schemas.md gives the format.\n",
    );
    toml += "version = 1\nname = \"induced\"\n";
    toml += if extends { "extends = \"fiction\"\n\n[concepts]\n" } else { "\n[concepts]\n" };
    for concept in operators.iter().map(|operator| &operator.concept).collect::<BTreeSet<_>>() {
        let about = if concept == PERSON { "A person".into() } else { format!("A {concept}, by its name") };
        let _ = writeln!(toml, "{} = {}", quoted(concept), quoted(&about));
    }
    for operator @ Operator { noun, concept, nouns, mentions, changes, rule, questions } in operators {
        let (kind, says) = match (operator.is_a_count(), noun.ends_with('s')) {
            (true, true) => ("integer", format!("{{who}} has {{value}} {noun}.")),
            (is_a_count, _) => (if is_a_count { "integer" } else { "text" }, format!("{{who}}'s {noun} is {{value}}.")),
        };
        let changes = match changes {
            Changes::Never => "never",
            Changes::WithCause => "with-cause",
            Changes::Forwards => "forwards",
            Changes::Freely => "freely",
        };
        let _ = write!(toml, "\n{}", comment(&format!("Met {} times, as in", mentions.len()), mentions[0].sentence));
        toml += &rule.map_or_else(
            || "# The text gives no rule for how it changes, so `changes` is a guess.\n".into(),
            |at| comment("Its rule", at),
        );
        // The ending keeps the name clear of Python's words and of fiction's calls.
        let _ = writeln!(toml, "[[call]]\nname = {}", quoted(&format!("{}_of", noun.replace('-', "_"))));
        let _ = writeln!(toml, "about = {}", quoted(&format!("The {noun} of a {concept}")));
        let _ = writeln!(
            toml,
            "arguments = [{}, \"value: {kind}\"]\nchanges = \"{changes}\"",
            quoted(&format!("who: {concept}"))
        );
        let _ = writeln!(toml, "says = {}", quoted(&says));
        let _ = writeln!(toml, "asks = {}\nquestions = {}", list(nouns), list(questions));
        if mentions
            .iter()
            .filter(|one| nouns.iter().any(|noun| crate::english::words::share_a_word(noun, texts[one.sentence])))
            .count()
            * 2
            > mentions.len()
        {
            let _ = writeln!(
                toml,
                "# Only sentences with one of these words are asked, which is faster.\ncues = {}",
                list(nouns)
            );
        }
        if extends {
            toml += "\n# The same rule, for when the trained reader records this topic as a `fact`.\n";
            let _ = writeln!(
                toml,
                "[[attribute]]\nname = {}\ncall = \"fact\"\ntopics = {}\nchanges = \"{changes}\"",
                quoted(noun),
                list(nouns)
            );
        }
    }
    toml
}
