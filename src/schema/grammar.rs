//! The lines that a reader may write: `standing.call(literal, ...)` and a line break.
//! It works on bytes, since a token may end inside a character.

use super::{Kind, Schema};

const LONGEST_TEXT: usize = 80;
const MOST_DIGITS: usize = 4;

pub(crate) struct Grammar {
    lines: Vec<Vec<Piece>>,
}

enum Piece {
    Exactly(String),
    OneOf(Vec<String>),
    Text,
    Digits,
}

/// How far an acceptable beginning has come.
#[derive(Debug, PartialEq)]
pub(crate) struct Place {
    /// What the next byte belongs to: 0 the standing, 1 the call's name, 2 onwards its arguments.
    pub part: usize,
    /// Bytes that must come next, whatever the model thinks.
    pub forced: Vec<u8>,
}

impl Grammar {
    pub fn of(schema: &Schema) -> Self {
        let mut lines = Vec::new();
        for call in &schema.calls {
            for standing in &call.standings {
                let mut pieces = Vec::new();
                let mut fixed = format!("{standing}.{}(", call.name);
                for (index, argument) in call.arguments.iter().enumerate() {
                    let (quote, value) = match &argument.kind {
                        Kind::Integer => ("", Piece::Digits),
                        Kind::OneOf(options) => ("\"", Piece::OneOf(options.clone())),
                        Kind::Text | Kind::Concepts(_) => ("\"", Piece::Text),
                    };
                    pieces.extend([Piece::Exactly(fixed + quote), value]);
                    fixed = format!("{quote}{}", if index + 1 < call.arguments.len() { ", " } else { ")\n" });
                }
                pieces.push(Piece::Exactly(fixed));
                lines.push(pieces);
            }
        }
        Self { lines }
    }

    /// `None` if no line begins with `written`.
    pub fn place(&self, written: &[u8]) -> Option<Place> {
        let mut matches = self.lines.iter().filter_map(|pieces| follow(pieces, written));
        let (piece, mut forced) = matches.next()?;
        for (_, other) in matches {
            forced = &forced[..forced.iter().zip(other).take_while(|(a, b)| a == b).count()];
        }
        let part = if piece == 0 {
            usize::from(written.contains(&b'.')) + usize::from(forced.is_empty() && written.contains(&b'('))
        } else {
            2 + (piece - 1) / 2
        };
        Some(Place { part, forced: forced.to_vec() })
    }
}

/// The piece in which `written` runs out, and what is left of it if it is fixed.
fn follow<'a>(pieces: &'a [Piece], mut written: &[u8]) -> Option<(usize, &'a [u8])> {
    for (index, piece) in pieces.iter().enumerate() {
        let run = |test: fn(&u8) -> bool| written.iter().take_while(|byte| test(byte)).count();
        let length = match piece {
            Piece::Exactly(fixed) => match fixed.as_bytes().strip_prefix(written) {
                Some(rest) if !rest.is_empty() => return Some((index, rest)),
                _ => written.starts_with(fixed.as_bytes()).then_some(fixed.len())?,
            },
            Piece::OneOf(options) => {
                let value = &written[..run(|byte| *byte != b'"')];
                let is_open = value.len() == written.len();
                options
                    .iter()
                    .find(|option| option.as_bytes() == value || (is_open && option.as_bytes().starts_with(value)))?;
                value.len()
            }
            Piece::Text => {
                let length = run(|byte| !matches!(byte, b'"' | b'\\' | 0..=31));
                // A value ends between characters, so a long one has room to finish its last.
                match std::str::from_utf8(&written[..length]) {
                    Ok(text) if text.chars().count() <= LONGEST_TEXT => length,
                    Err(cut) if cut.error_len().is_none() && length == written.len() && length < LONGEST_TEXT => length,
                    _ => return None,
                }
            }
            Piece::Digits => Some(run(u8::is_ascii_digit))
                .filter(|&digits| digits <= MOST_DIGITS && (digits < 2 || written[0] != b'0'))?,
        };
        if length == written.len() && !matches!(piece, Piece::Exactly(_)) {
            return Some((index, &[]));
        } else if length == 0 {
            return None;
        }
        written = &written[length..];
    }
    written.is_empty().then_some((pieces.len() - 1, &[]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::fiction;

    #[test]
    fn every_beginning_of_a_good_line_is_accepted() {
        let grammar = Grammar::of(&fiction());
        for line in ["said.look(\"Inês\", \"eyes\", \"grey\")\n", "past.age(\"Tom\", 42)\n", "world.scene(\"dream\")\n"]
        {
            assert!((0..=line.len()).all(|end| grammar.place(&line.as_bytes()[..end]).is_some()), "{line}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        let grammar = Grammar::of(&fiction());
        let endless = format!("world.dead(\"{}", "a".repeat(81));
        for line in [
            "import",
            "world.fly",
            "said.here",
            "world.age(\"Tom\", \"",
            "world.age(\"Tom\", 07",
            "world.dead(\"\"",
            "world.dead(\"a\\",
            "world.dead(\"a\",",
            "world.scene(\"dre\"",
            "world.dead(\"a\")\nw",
            &endless,
        ] {
            assert_eq!(grammar.place(line.as_bytes()), None, "{line}");
        }
    }

    #[test]
    fn punctuation_is_forced_and_choices_are_not() {
        let grammar = Grammar::of(&fiction());
        let place = |line: &str| {
            grammar.place(line.as_bytes()).map(|place| (place.part, String::from_utf8(place.forced).unwrap())).unwrap()
        };
        assert_eq!(place("world"), (0, ".".into()));
        assert_eq!(place("world."), (1, "".into()));
        assert_eq!(place("world.look"), (1, "(\"".into()));
        assert_eq!(place("world.look(\""), (2, "".into()));
        assert_eq!(place("world.look(\"Ann\", \""), (3, "".into()));
    }
}
