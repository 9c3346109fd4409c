//! The statements that a prompted model may write in each style. The same forms set out the
//! examples of a prompt and hold an embedded model to the schema, a byte at a time.

use super::grammar::is_value;
use super::{Argument, Call, Holds, Kind, Schema};
use serde::{Deserialize, Serialize};

/// The name that holds the fields which are of no one.
pub(crate) const STORY: &str = "story";

/// How a prompted model is asked to write a story's Python: the three styles of CoRRPUS (Dong et al., 2023).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Style {
    /// Attributes are assigned under each sentence
    Comment,
    /// Each sentence is a function that assigns attributes
    Specific,
    /// Each sentence calls the schema's functions
    Abstract,
}

impl Style {
    pub(crate) fn name(self) -> &'static str {
        ["comment", "specific", "abstract"][self as usize]
    }
}

/// A statement: fixed text before each argument, and after the last.
struct Form {
    parts: Vec<(String, Kind)>,
    end: String,
}

pub(crate) struct Forms(Vec<Form>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    Begun,
    Whole,
}

/// A JSON string is a Python string too, so text cannot become code.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Form {
    fn new(call: &Call, standing: &str, style: Style, undoes: bool) -> Self {
        let mut form = Self { parts: Vec::new(), end: standing.to_owned() };
        if style == Style::Abstract {
            for (index, argument) in call.arguments.iter().enumerate() {
                form.push(&if index == 0 { format!(".{}(", call.name) } else { ", ".into() }, argument, "");
            }
            form.end += ")";
            return form;
        }
        if call.has_subject() {
            form.push("[", &call.arguments[0], "]");
        } else {
            form.end += &format!("[\"{STORY}\"]");
        }
        form.end += &format!(".{}", call.name);
        call.keys().iter().for_each(|key| form.push("[", key, "]"));
        match (call.value(), call.holds, undoes) {
            (Some(value), Holds::Many, _) => form.push(if undoes { ".remove(" } else { ".append(" }, value, ")"),
            (_, _, true) => form.end += " = None",
            (Some(value), ..) => form.push(" = ", value, ""),
            (None, ..) => form.end += " = True",
        }
        form
    }

    fn push(&mut self, before: &str, argument: &Argument, after: &str) {
        let mark = if argument.kind == Kind::Integer { "" } else { "\"" };
        self.parts.push((format!("{}{before}{mark}", self.end), argument.kind.clone()));
        self.end = format!("{mark}{after}");
    }

    fn fit(&self, mut line: &[u8], source: Option<&str>) -> Fit {
        let begun = |fits: bool| if fits { Fit::Begun } else { Fit::No };
        for (before, kind) in &self.parts {
            let Some(rest) = line.strip_prefix(before.as_bytes()) else {
                return begun(before.as_bytes().starts_with(line));
            };
            let ends = |byte: &u8| if *kind == Kind::Integer { !byte.is_ascii_digit() } else { *byte == b'"' };
            let length = rest.iter().position(ends);
            let (value, is_closed) = (&rest[..length.unwrap_or(rest.len())], length.is_some());
            let is_copied = |source| !matches!(kind, Kind::Concepts(_)) || is_words_of(source, value, is_closed);
            let fits = is_value(kind, value, is_closed) && source.is_none_or(is_copied);
            if !fits || !is_closed {
                return begun(fits);
            }
            line = &rest[value.len()..];
        }
        if line == self.end.as_bytes() { Fit::Whole } else { begun(self.end.as_bytes().starts_with(line)) }
    }
}

fn is_words_of(source: &str, value: &[u8], is_closed: bool) -> bool {
    let source = source.as_bytes();
    let is_letter = |at: usize| source.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    (0..source.len()).filter(|&at| is_letter(at) && (at == 0 || !is_letter(at - 1))).any(|at| {
        let end = at + value.len();
        source.get(at..end).is_some_and(|words| words.eq_ignore_ascii_case(value))
            && (!is_closed || (is_letter(end - 1) && !is_letter(end)))
    })
}

impl Forms {
    pub fn of(schema: &Schema, style: Style) -> Self {
        let calls: Vec<&Call> =
            if style == Style::Abstract { schema.methods().collect() } else { schema.fields().collect() };
        let mut forms = Vec::new();
        for (call, standing) in calls.iter().flat_map(|call| call.standings.iter().map(move |one| (call, one))) {
            forms.push(Form::new(call, standing, style, false));
            // Only a world with actions has anything to undo.
            if style != Style::Abstract && schema.has_actions() {
                forms.push(Form::new(call, standing, style, true));
            }
        }
        Self(forms)
    }

    /// The last argument of a whole statement, if it is free text.
    pub fn free_text<'a>(&self, line: &'a str) -> Option<&'a str> {
        let form = self.0.iter().find(|form| form.fit(line.as_bytes(), None) == Fit::Whole)?;
        line.strip_suffix(&form.end)?.rsplit('"').next().filter(|_| matches!(form.parts.last(), Some((_, Kind::Text))))
    }

    /// If there is a `source`, each name must be copied from it.
    pub fn fit(&self, line: &[u8], source: Option<&str>) -> Fit {
        self.0.iter().map(|form| form.fit(line, source)).max().unwrap_or(Fit::No)
    }
}

/// The assignment that sets a field to `values`, or undoes that.
pub(crate) fn assignment(call: &Call, standing: &str, values: &[String], undoes: bool) -> String {
    let form = Form::new(call, standing, Style::Comment, undoes);
    let part = |((before, _), value): (&(String, Kind), &String)| {
        let escaped = quoted(value);
        format!("{before}{}", &escaped[1..escaped.len() - 1])
    };
    form.parts.iter().zip(values).map(part).chain([form.end.clone()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::{fiction, named};

    #[test]
    fn every_beginning_of_a_statement_fits_and_nothing_else() {
        for (schema, style, good, bad) in [
            (fiction(), Style::Abstract, r#"said.age("Inês", 42)"#, r#"said.age("Inês", ""#),
            (fiction(), Style::Comment, r#"world["Ada"].look["eyes"] = "grey""#, r#"world["Ada"].look ="#),
            (fiction(), Style::Comment, r#"past["Ada"].dead = True"#, r#"world["Ada"].dead = N"#),
            (fiction(), Style::Specific, r#"world["story"].scene = "dream""#, r#"world["Ada"].scene"#),
            (named("babi"), Style::Comment, r#"world["Ada"].inventory.remove("key")"#, "world.go"),
            (named("babi"), Style::Abstract, r#"world.go("Ada", "mill")"#, "world.location"),
        ] {
            let forms = Forms::of(&schema, style);
            assert!((0..good.len()).all(|end| forms.fit(&good.as_bytes()[..end], None) != Fit::No), "{good}");
            assert_eq!([good, bad].map(|line| forms.fit(line.as_bytes(), None)), [Fit::Whole, Fit::No], "{good}");
        }
    }

    #[test]
    fn a_copied_name_is_whole_words_of_its_sentence() {
        let forms = Forms::of(&named("babi"), Style::Abstract);
        let fit = |place: &str| forms.fit(format!(r#"world.go("Ada", "{place}")"#).as_bytes(), Some("Ada ran home."));
        assert_eq!(["home", "hom", "ome", "mill", "home."].map(fit), [Fit::Whole, Fit::No, Fit::No, Fit::No, Fit::No]);
    }
}
