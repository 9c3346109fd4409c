//! The lines that the trained reader may write, and the Python that each stands for.
//!
//! It leaves out the punctuation that a call would force on it: `said.age("Ada", 9)` is written
//! `age Ada| 9|said`, and the standing `world` goes without saying. That halves the tokens, and
//! gives a name the same tokens as it has in the prose, so that it is copied rightly.
//! The grammar works on bytes, since a token may end inside a character.

use super::{Call, Kind, Schema};

const LONGEST_TEXT: usize = 80;
const MOST_DIGITS: usize = 4;
const PLAIN_STANDING: &str = "world";

pub(crate) struct Grammar {
    calls: Vec<Call>,
}

impl Grammar {
    pub fn of(schema: &Schema) -> Self {
        Self { calls: schema.calls.clone() }
    }

    /// What the last byte belongs to: 0 the standing, 1 the call's name, 2 onwards its arguments.
    /// `None` if no line begins with `written`.
    pub fn part(&self, written: &[u8]) -> Option<usize> {
        let (body, is_whole) = written.strip_suffix(b"\n").map_or((written, false), |body| (body, true));
        let Some(space) = body.iter().position(|&byte| byte == b' ') else {
            return (!is_whole && self.calls.iter().any(|call| call.name.as_bytes().starts_with(body))).then_some(1);
        };
        let call = self.calls.iter().find(|call| call.name.as_bytes() == &body[..space])?;
        let fields: Vec<&[u8]> = body[space..].split(|&byte| byte == b'|').collect();
        let (count, wanted) = (fields.len(), call.arguments.len());
        let fits = |(index, field): (usize, &&[u8])| {
            let is_closed = is_whole || index + 1 < count;
            match (call.arguments.get(index), field.strip_prefix(b" ")) {
                (Some(argument), Some(value)) => is_value(&argument.kind, value, is_closed),
                (Some(_), None) => field.is_empty() && !is_closed,
                (None, _) => is_one_of(call.standings.iter().filter(|name| *name != PLAIN_STANDING), field, is_closed),
            }
        };
        let may_end = count > wanted || (count == wanted && call.standings.iter().any(|name| name == PLAIN_STANDING));
        let part = if is_whole || count > wanted { 0 } else { 1 + count - usize::from(body.ends_with(b"|")) };
        (count <= wanted + 1 && (may_end || !is_whole) && fields.iter().enumerate().all(fits)).then_some(part)
    }

    /// The Python for a whole line that `part` accepted.
    pub fn python(&self, line: &[u8]) -> Option<String> {
        let (name, rest) = str::from_utf8(line).ok()?.strip_suffix('\n')?.split_once(' ')?;
        let (call, mut fields) = (self.calls.iter().find(|call| call.name == name)?, rest.split('|').map(str::trim));
        let literal =
            |kind: &Kind, value: &str| if *kind == Kind::Integer { value.to_owned() } else { format!("\"{value}\"") };
        let values: Vec<String> =
            call.arguments.iter().zip(&mut fields).map(|(argument, value)| literal(&argument.kind, value)).collect();
        Some(format!("{}.{name}({})", fields.next().unwrap_or(PLAIN_STANDING), values.join(", ")))
    }
}

fn is_one_of<'a>(options: impl IntoIterator<Item = &'a String>, value: &[u8], is_closed: bool) -> bool {
    options.into_iter().any(|option| option.as_bytes() == value || (!is_closed && option.as_bytes().starts_with(value)))
}

pub(super) fn is_value(kind: &Kind, value: &[u8], is_closed: bool) -> bool {
    if is_closed && value.trim_ascii().is_empty() {
        return false;
    }
    match kind {
        Kind::OneOf(options) => is_one_of(options, value, is_closed),
        Kind::Integer => {
            value.len() <= MOST_DIGITS && value.iter().all(u8::is_ascii_digit) && (value.len() < 2 || value[0] != b'0')
        }
        _ if value.iter().any(|byte| matches!(byte, b'"' | b'\\' | 0..=31)) => false,
        // A value ends between characters, so a long one has room to finish its last.
        Kind::Text | Kind::Concepts(_) => match str::from_utf8(value) {
            Ok(text) => text.chars().count() <= LONGEST_TEXT,
            Err(cut) => cut.error_len().is_none() && !is_closed && value.len() < LONGEST_TEXT,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::fiction;

    #[test]
    fn every_beginning_of_a_good_line_is_accepted_and_the_whole_is_python() {
        let grammar = Grammar::of(&fiction());
        for (line, python) in [
            ("look Inês| eyes| grey|said\n", r#"said.look("Inês", "eyes", "grey")"#),
            ("age Tom| 42|past\n", r#"past.age("Tom", 42)"#),
            ("scene dream\n", r#"world.scene("dream")"#),
        ] {
            assert!((0..=line.len()).all(|end| grammar.part(&line.as_bytes()[..end]).is_some()), "{line}");
            assert_eq!(grammar.python(line.as_bytes()).unwrap(), python);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        let grammar = Grammar::of(&fiction());
        let endless = format!("dead {}", "a".repeat(81));
        for line in [
            "import",
            "fly ",
            "here Tom|",
            "age Tom| x",
            "age Tom| 07",
            "age Tom\n",
            "dead \n",
            "dead a\\",
            "dead a\"",
            "dead a| b",
            "dead a|said|",
            "scene dre\n",
            "dead a\nd",
            &endless,
        ] {
            assert_eq!(grammar.part(line.as_bytes()), None, "{line}");
        }
    }

    #[test]
    fn each_byte_counts_towards_its_part() {
        let grammar = Grammar::of(&fiction());
        let parts = ["job", "job Ann", "job Ann|", "job Ann| cook", "job Ann| cook|", "job Ann| cook\n"];
        assert_eq!(parts.map(|line| grammar.part(line.as_bytes()).unwrap()), [1, 2, 2, 3, 0, 0]);
    }
}
