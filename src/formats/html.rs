//! HTML and XHTML, without what the markup itself calls navigation, notes or front matter.

use super::{Document, Parsed, Role, push_collapsed, xml};
use crate::english::word_set;
use html5gum::{StartTag, Token, Tokenizer, naive_next_state};

/// The terms of EPUB, of its older guide, and of ARIA after `doc-`.
pub(super) fn is_matter(term: &str) -> bool {
    word_set!(
        "toc landmarks titlepage title-page halftitlepage cover imprint colophon copyright-page dedication epigraph \
         acknowledgments acknowledgements contributors other-credits index loi seriespage footnote footnotes endnote \
         endnotes rearnote rearnotes noteref pagebreak backlink pg-boilerplate pagenum"
    )
    .contains(term.trim_start_matches("doc-"))
}

fn is_not_story(name: &str, tag: &StartTag<()>) -> bool {
    let value = |key: &str| tag.attributes.get(key.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned());
    let terms = |key: &str| value(key).unwrap_or_default().split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    word_set!("title script style template nav svg noscript del rt select").contains(name)
        || value("hidden").is_some()
        || [terms("epub:type"), terms("role")].concat().iter().any(|term| is_matter(term))
        || terms("class").iter().any(|class| ["pg-boilerplate", "pagenum", "toc", "footnote"].contains(&class.as_str()))
}

fn is_block(name: &str) -> bool {
    word_set!("p div section article aside header footer main blockquote pre ul ol li dl dt dd table tr td th figure figcaption body center h1 h2 h3 h4 h5 h6 hr")
        .contains(name)
}

pub(super) fn read(html: &str, document: &mut Document) -> Parsed<()> {
    // The open elements, and how many of them there were when one that is not story began.
    let (mut open, mut skipped_from): (Vec<String>, Option<usize>) = (Vec::new(), None);
    let (mut tokens, mut paragraph) = (Tokenizer::new(html), String::new());
    let mut finish = |paragraph: &mut String, open: &[String], is_rule: bool| {
        let is_heading = open.iter().any(|name| matches!(name.as_bytes(), [b'h', b'1'..=b'6']));
        document.push(std::mem::take(paragraph).trim(), if is_heading { Role::Heading } else { Role::Prose });
        if is_rule {
            document.push("", Role::Break);
        }
    };
    while let Some(Ok(token)) = tokens.next() {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name).into_owned();
                // These may be left open in HTML, and the next block closes them.
                let closes = |last: &String| {
                    (last == "p" && is_block(&name))
                        || (*last == name && ["li", "td", "tr", "dd", "dt"].contains(&&name[..]))
                };
                let unclosed = open.iter().rposition(|name| is_block(name)).filter(|&at| closes(&open[at]));
                if is_block(&name) && skipped_from.is_none() {
                    finish(&mut paragraph, &open, name == "hr");
                }
                open.truncate(unclosed.unwrap_or(open.len()));
                skipped_from = skipped_from.filter(|&from| from < open.len());
                paragraph.extend((name == "br" && skipped_from.is_none()).then_some('\n'));
                if tag.self_closing
                    || word_set!("br hr img meta link input col area base wbr source embed").contains(&name[..])
                {
                    continue;
                }
                if open.len() == xml::DEEPEST {
                    return Err(xml::too_deep());
                }
                skipped_from = skipped_from.or(is_not_story(&name, &tag).then_some(open.len()));
                naive_next_state(&tag.name).into_iter().for_each(|state| tokens.set_state(state));
                open.push(name);
            }
            Token::EndTag(tag) => {
                let Some(at) = open.iter().rposition(|name| name.as_bytes() == &tag.name[..]) else { continue };
                if is_block(&open[at]) && skipped_from.is_none() {
                    finish(&mut paragraph, &open, false);
                }
                open.truncate(at);
                skipped_from = skipped_from.filter(|&from| from < at);
            }
            Token::String(text) if skipped_from.is_none() => match String::from_utf8_lossy(&text) {
                text if open.iter().any(|name| name == "pre") => paragraph += &text,
                text => push_collapsed(&mut paragraph, &text),
            },
            _ => {}
        }
    }
    finish(&mut paragraph, &open, false);
    Ok(())
}
