//! Rich text, as Word, TextEdit and Scrivener write it. Only the words matter, with the styles that
//! mark headings and the destinations that are not story.

use super::{Document, Parsed, Role, xml};
use crate::english::{phrases, word_set};
use crate::{Result, manuscript};
use encoding_rs::Encoding;
use regex::bytes::Regex;
use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

/// Pictures are written into the file.
const MOST_BYTES: usize = 100_000_000;

#[derive(Clone, Copy, Default)]
struct Group {
    is_skipped: bool,
    is_style_sheet: bool,
    is_deleted: bool,
    is_hidden: bool,
    style: i32,
    is_outlined: bool,
    /// The characters after each `\u` that stand in for it.
    stand_ins: usize,
}

#[derive(Default)]
struct Reader {
    group: Group,
    encoding: Option<&'static Encoding>,
    /// Text that is not yet decoded, since a character may take two escapes.
    bytes: Vec<u8>,
    units: Vec<u16>,
    to_skip: usize,
    headings: HashSet<i32>,
    contents: HashSet<i32>,
}

pub(super) fn read(path: &Path, document: &mut Document) -> Result<Parsed<()>> {
    Ok(paragraphs(path)?.map(|all| all.iter().for_each(|(text, role)| document.push(text, *role))))
}

pub(super) fn paragraphs(path: &Path) -> Result<Parsed<Vec<(String, Role)>>> {
    Ok(parse(&manuscript::read_bytes(path, MOST_BYTES)?))
}

fn parse(mut rest: &[u8]) -> Parsed<Vec<(String, Role)>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s-u)^(?:\\([a-zA-Z]+)(-?[0-9]{1,9})? ?|\\'([0-9a-fA-F]{2})|\\.|[{}])").unwrap()
    });
    if !rest.strip_prefix(b"\xef\xbb\xbf").unwrap_or(rest).trim_ascii_start().starts_with(b"{\\rtf") {
        return Err("is not rich text, whatever its ending says".into());
    }
    let mut reader = Reader { group: Group { stand_ins: 1, ..Group::default() }, ..Reader::default() };
    let (mut outer, mut paragraphs): (Vec<Group>, _) = (Vec::new(), Vec::new());
    loop {
        let (text, after) = rest.split_at(rest.iter().position(|byte| b"\\{}".contains(byte)).unwrap_or(rest.len()));
        if !outer.is_empty() {
            reader.text(text);
        }
        let token = TOKEN.captures(after).ok_or("is damaged: it is cut short")?;
        let part = |index: usize| token.get(index).and_then(|part| str::from_utf8(part.as_bytes()).ok());
        let (word, number) = (part(1), part(2).and_then(|digits| digits.parse().ok()));
        rest = &after[token[0].len()..];
        match (&token[0], word) {
            (b"{", _) if outer.len() == xml::DEEPEST => return Err(xml::too_deep()),
            (b"{", _) => outer.push(reader.group),
            (b"}", _) if outer.len() <= 1 => break,
            (b"}", _) => (reader.group, reader.to_skip) = (outer.pop().unwrap_or_default(), 0),
            (_, Some("bin")) => {
                rest = rest.get(usize::try_from(number.unwrap_or(0)).unwrap_or(0)..).unwrap_or_default()
            }
            (b"\\\n" | b"\\\r", _) | (_, Some("par" | "sect" | "page" | "cell")) => {
                paragraphs.extend(reader.end_paragraph())
            }
            (_, Some(word)) => reader.control(word, number),
            (b"\\*", _) => reader.group.is_skipped = true,
            (b"\\~", _) => reader.character(0xa0),
            (b"\\_", _) => reader.character(b'-'.into()),
            (&[_, byte @ (b'\\' | b'{' | b'}')], _) => reader.byte(byte),
            _ => {
                part(3).and_then(|hex| u8::from_str_radix(hex, 16).ok()).into_iter().for_each(|byte| reader.byte(byte))
            }
        }
    }
    paragraphs.extend(reader.end_paragraph());
    Ok(paragraphs)
}

impl Reader {
    fn is_story(&self) -> bool {
        !(self.group.is_skipped || self.group.is_deleted || self.group.is_hidden)
    }

    fn control(&mut self, word: &str, number: Option<i32>) {
        let skipped = word_set!(
            "fonttbl colortbl info pict object footnote header headerl headerr headerf footer footerl footerr footerf \
             annotation fldinst pntext listtext nonshppict xe tc"
        );
        match word {
            _ if skipped.contains(word) => self.group.is_skipped = true,
            "stylesheet" => (self.group.is_skipped, self.group.is_style_sheet) = (true, true),
            "ansicpg" => self.encoding = number.and_then(code_page),
            "mac" => self.encoding = Some(encoding_rs::MACINTOSH),
            "pard" => (self.group.style, self.group.is_outlined) = (0, false),
            "plain" => (self.group.is_deleted, self.group.is_hidden) = (false, false),
            "s" => self.group.style = number.unwrap_or(0),
            "outlinelevel" => self.group.is_outlined = number.unwrap_or(0) < 9,
            "deleted" => self.group.is_deleted = number != Some(0),
            "v" => self.group.is_hidden = number != Some(0),
            "uc" => self.group.stand_ins = usize::try_from(number.unwrap_or(1)).unwrap_or(0),
            "u" => {
                self.character(if number == Some(0x2028) { b'\n'.into() } else { number.unwrap_or(32) as u16 });
                self.to_skip = self.group.stand_ins;
            }
            _ => {
                let names = [
                    "line",
                    "tab",
                    "emspace",
                    "enspace",
                    "emdash",
                    "endash",
                    "lquote",
                    "rquote",
                    "ldblquote",
                    "rdblquote",
                    "bullet",
                ];
                let found = names.into_iter().zip("\n   —–‘’“”•".encode_utf16()).find(|(name, _)| *name == word);
                found.into_iter().for_each(|(_, unit)| self.character(unit));
            }
        }
    }

    fn text(&mut self, text: &[u8]) {
        if self.group.is_style_sheet && self.group.style != 0 {
            let name = String::from_utf8_lossy(text);
            self.headings.extend(phrases!("^ *(heading [0-9]|title)").is_match(&name).then_some(self.group.style));
            self.contents.extend(phrases!("^ *toc [0-9]").is_match(&name).then_some(self.group.style));
        }
        if self.is_story() {
            text.iter().filter(|byte| !b"\r\n\0".contains(byte)).for_each(|&byte| self.byte(byte));
        }
    }

    fn byte(&mut self, byte: u8) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if self.is_story() {
            self.bytes.push(byte);
        }
    }

    fn character(&mut self, unit: u16) {
        self.decode();
        self.to_skip = 0;
        self.units.extend(self.is_story().then_some(unit));
    }

    fn decode(&mut self) {
        let (text, _) = self.encoding.unwrap_or(encoding_rs::WINDOWS_1252).decode_without_bom_handling(&self.bytes);
        self.units.extend(text.encode_utf16());
        self.bytes.clear();
    }

    fn end_paragraph(&mut self) -> Option<(String, Role)> {
        self.is_story().then_some(())?;
        self.decode();
        let text = String::from_utf16_lossy(&std::mem::take(&mut self.units));
        let is_heading = self.group.is_outlined || self.headings.contains(&self.group.style);
        (!self.contents.contains(&self.group.style))
            .then_some((text, if is_heading { Role::Heading } else { Role::Prose }))
    }
}

fn code_page(number: i32) -> Option<&'static Encoding> {
    let named =
        [(932, "shift_jis"), (936, "gbk"), (949, "euc-kr"), (950, "big5"), (10000, "macintosh"), (65001, "utf-8")];
    let label = named.iter().find(|(known, _)| *known == number).map(|(_, label)| (*label).to_owned());
    Encoding::for_label(label.unwrap_or_else(|| format!("windows-{number}")).as_bytes())
}
