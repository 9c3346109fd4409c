//! Characters that remember where they came from, and the clean-up that makes every way of
//! typing a sentence read alike.

use unicode_normalization::char::compose;

#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    pub char: char,
    pub start: u32,
    pub end: u32,
}

pub(super) fn glyphs(text: &str, offset: usize) -> impl Iterator<Item = Glyph> + '_ {
    text.char_indices().map(move |(at, char)| Glyph {
        char,
        start: (offset + at) as u32,
        end: (offset + at + char.len_utf8()) as u32,
    })
}

pub(super) fn text(glyphs: &[Glyph]) -> String {
    glyphs.iter().map(|glyph| glyph.char).collect()
}

/// One space between words, plain quotation marks, one kind of dash, composed accents and no
/// emphasis marks. `training/passages.py` does the same to what the reader learns from.
pub(super) fn tidy(raw: impl IntoIterator<Item = Glyph>) -> Vec<Glyph> {
    let mut tidy: Vec<Glyph> = Vec::new();
    for mut glyph in raw {
        glyph.char = match glyph.char {
            '“' | '”' | '„' | '«' | '»' | '「' | '」' => '"',
            '‘' | '’' | '`' | '´' | 'ʼ' => '\'',
            '―' => '—',
            '_' | '*' | '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => continue,
            '…' => {
                tidy.extend([Glyph { char: '.', ..glyph }; 3]);
                continue;
            }
            space if space.is_whitespace() || space.is_control() => ' ',
            other => other,
        };
        let before = |back: usize| tidy.len().checked_sub(back).map(|at| tidy[at].char);
        let (kept, merged) = match (before(2), before(1), glyph.char) {
            (_, None | Some(' ' | '—'), ' ') => continue,
            (Some(' '), Some('-' | '–'), ' ' | '-') => (tidy.len() - 2, '—'),
            (_, Some('-' | '—'), '-') | (_, Some(' ' | '—'), '—') => (tidy.len() - 1, '—'),
            (_, last, mark) => match last.and_then(|base| compose(base, mark)) {
                Some(accented) => (tidy.len() - 1, accented),
                None => (tidy.len(), mark),
            },
        };
        let start = tidy.get(kept).map_or(glyph.start, |first| first.start);
        tidy.truncate(kept);
        tidy.push(Glyph { char: merged, start, end: glyph.end });
    }
    tidy.pop_if(|last| last.char == ' ');
    tidy
}
