//! The question templates that fill a call's arguments, and the two constraints that they must meet.

use super::{Argument, Call};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Template {
    /// The argument that its answer fills.
    pub argument: usize,
    pub text: String,
}

impl Call {
    /// The arguments that questions must fill: all but the subject, which is found by its name.
    pub fn asked(&self) -> &[Argument] {
        &self.arguments[usize::from(self.has_subject())..]
    }
}

impl Template {
    /// Of lines such as `place: Where did {who} live?`. There is one for each argument to be filled, and each uses only
    /// those that are known by then, as SENIF demands.
    pub fn all(call: &Call, lines: &[&str]) -> Result<Vec<Self>, String> {
        if lines.len() != call.asked().len() {
            return Err(format!(
                "the call needs {} questions, one for each argument but its subject",
                call.asked().len()
            ));
        }
        let mut known: Vec<&str> =
            call.arguments.iter().take(usize::from(call.has_subject())).map(|one| &one.name[..]).collect();
        let template = |line: &&str| {
            let (name, text) = line.split_once(':').ok_or("a question is written \"argument: question\"")?;
            let argument =
                call.arguments.iter().position(|one| one.name == name.trim() && !known.contains(&name.trim()));
            let argument = argument.ok_or(format!("`{name}` is not an argument that is still to be filled"))?;
            let mut slots = text.split('{').skip(1).map(|piece| piece.split('}').next().unwrap_or(piece));
            if let Some(unknown) = slots.find(|slot| !known.contains(slot)) {
                return Err(format!("`{{{unknown}}}` is not yet known when `{name}` is asked for"));
            }
            known.push(&call.arguments[argument].name);
            Ok(Self { argument, text: text.trim().into() })
        };
        lines.iter().map(template).collect()
    }

    pub fn line(&self, call: &Call) -> String {
        format!("{}: {}", call.arguments[self.argument].name, self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::Template;

    #[test]
    fn there_is_one_for_each_argument_and_none_looks_ahead() {
        let schema = crate::schema::fiction();
        let fits = |lines: &[&str]| Template::all(schema.call("kin").unwrap(), lines).is_ok();
        assert!(fits(&["of: Whose relative is {who}?", "relation: What is {who} to {of}?"]));
        assert!(!fits(&["relation: What is {who} to {of}?", "of: Whose relative is {who}?"]));
        assert!(!fits(&["of: Whose relative is {who}?"]) && !fits(&["of: Whose?", "of: Whose?"]));
    }
}
