//! One story in every format, and files that cannot be read.

mod common;

use common::{converted, write, zipped};
use storyworld::Manuscript;

const QUOTES: [&str; 4] =
    ["Zoë sold fish & chips.", "“Who’s there?” Tom asked.", "Nobody answered.", "They left at dawn."];
const HTML: &str = "<!doctype html><meta charset=utf-8><title>Not story.</title><style>p{color:red}</style><h1>Chapter 1</h1>\
    <p>Zo&euml; sold <i>fish</i>\n &amp; chips.<p>“Who’s there?” Tom asked.</p><p>* * *<p>Nobody answered.<h1>Homeward</h1><p>They left at dawn.";

#[track_caller]
fn assert_is_the_story(path: impl AsRef<std::path::Path>) {
    let story = Manuscript::open(&[path]).unwrap();
    let (printed, passages) = (story.to_string(), story.passages().collect::<Vec<_>>());
    assert_eq!(passages.iter().map(|passage| passage.quote.as_str()).collect::<Vec<_>>(), QUOTES, "{printed}");
    assert_eq!([&passages[2].chapter, &passages[3].chapter], ["Chapter 1", "Homeward"]);
    assert!(printed.contains("asked.\n\n* * *\n\nNobody"), "{printed}");
    for passage in passages {
        assert_eq!(passage.quote, printed[passage.start..passage.end]);
        assert_eq!(passage.line, printed[..passage.end].lines().count());
    }
}

fn docx(body: &str) -> Vec<u8> {
    zipped(&[("word/document.xml", &format!("<w:document xmlns:w=\"w\"><w:body>{body}</w:body></w:document>"))])
}

#[test]
fn a_word_processors_own_files_read_alike() {
    let folder = tempfile::tempdir().unwrap();
    let html = write(folder.path(), "story.html", HTML);
    assert_is_the_story(&html);
    let odt = converted(html.as_ref(), "odt:writer8");
    for file in [converted(&odt, "docx:MS Word 2007 XML"), converted(&odt, "rtf:Rich Text Format"), odt] {
        assert_is_the_story(file);
    }
}

#[test]
fn tracked_changes_are_accepted_and_contents_and_notes_are_not_story() {
    let run = |text: &str| format!("<w:r><w:t xml:space=\"preserve\">{text}</w:t></w:r>");
    let styled =
        |style: &str, text: &str| format!("<w:p><w:pPr><w:pStyle w:val=\"{style}\"/></w:pPr>{}</w:p>", run(text));
    let body = [
        styled("Title", "The Fish Shop"),
        styled("Normal", "Copyright © 2020 the author. All rights reserved."),
        styled("Normal", "For my mother."),
        styled("TOC1", "A line of the contents goes here. 3"),
        styled("Heading1", "Chapter 1"),
        format!(
            "<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{}<w:del><w:r><w:delText>bought</w:delText></w:r></w:del></w:p>",
            run("Zoë ")
        ),
        format!(
            "<w:p><w:ins>{}</w:ins><w:moveFrom>{}</w:moveFrom>{}</w:p>",
            run("sold"),
            run(" old"),
            run(" fish &amp; chips.")
        ),
        format!("<w:p>{}<w:r><w:rPr><w:vanish/></w:rPr><w:t>A hidden note.</w:t></w:r></w:p>", run(QUOTES[1])),
        styled("Normal", "#"),
        styled("Normal", QUOTES[2]),
        styled("Heading1", "Homeward"),
        styled("Normal", QUOTES[3]),
    ];
    let folder = tempfile::tempdir().unwrap();
    assert_is_the_story(write(folder.path(), "story.docx", docx(&body.concat())));
}

#[test]
fn an_epub_follows_its_spine_and_a_scrivener_project_its_draft() {
    let folder = tempfile::tempdir().unwrap();
    let (first, second) = HTML.split_at(HTML.find("<h1>Homeward").unwrap());
    let package = r#"<package><manifest><item id="a" href="a.xhtml"/><item id="b" href="b%20c.xhtml"/><item id="n" href="n.xhtml"/></manifest>
        <spine><itemref idref="n"/><itemref idref="b"/><itemref idref="a"/></spine></package>"#;
    let epub = zipped(&[
        ("META-INF/container.xml", r#"<container><rootfile full-path="book/package.opf"/></container>"#),
        ("book/package.opf", package),
        (
            "book/a.xhtml",
            &format!("<title/>{second}<a epub:type='noteref'>1</a><aside epub:type='footnote'><p>A note.</p></aside>"),
        ),
        ("book/b c.xhtml", first),
        ("book/n.xhtml", "<section epub:type='dedication'><p>She knows who she is.</p></section>"),
    ]);
    assert_is_the_story(write(folder.path(), "story.epub", epub));

    let item = |id: &str, kind: &str, title: &str, is_in: &str, children: &str| {
        format!(
            r#"<BinderItem UUID="{id}" Type="{kind}"><Title>{title}</Title><MetaData><IncludeInCompile>{is_in}</IncludeInCompile></MetaData><Children>{children}</Children></BinderItem>"#
        )
    };
    let scenes = [
        item("B", "Text", "Shop", "Yes", ""),
        item("X", "Text", "Notes", "No", ""),
        item("A", "Text", "Door", "Yes", ""),
    ];
    let draft = item("F", "Folder", "Chapter 1", "Yes", &scenes.concat()) + &item("C", "Text", "Homeward", "Yes", "");
    let binder = item("D", "DraftFolder", "Draft", "Yes", &draft)
        + &item("T", "TrashFolder", "Trash", "Yes", &item("X", "Text", "Old", "Yes", ""));
    write(
        folder.path(),
        "story.scriv/story.scrivx",
        format!("<ScrivenerProject><Binder>{binder}</Binder></ScrivenerProject>"),
    );
    for (id, text) in [
        ("B", "<$Scr_Ps::0>Zo\\'eb sold fish & chips.\\\n\\ldblquote Who\\u8217?s there?\\rdblquote  Tom asked."),
        ("A", "Nobody answered.\\{\\\\Scrv_annot \\\\text=Mend this.\\\\end_Scrv_annot\\}"),
        ("C", "They left at dawn.{\\footnote Or later.}"),
        ("X", "This is not in the draft."),
    ] {
        write(
            folder.path(),
            &format!("story.scriv/Files/Data/{id}/content.rtf"),
            format!("{{\\rtf1\\ansi{{\\fonttbl\\f0 Times;}}{text}}}"),
        );
    }
    assert_is_the_story(folder.path().join("story.scriv"));
}

#[test]
fn a_screenplay_keeps_its_action_and_speech() {
    let folder = tempfile::tempdir().unwrap();
    let script = "Title: Fish\nAuthor: Nobody\n\nINT. SHOP - DAY #1#\n\nZoë counts the till. [[Cut this?]]\n\nTOM (O.S.)\n(calling)\nWho's there?\n\nCUT TO:\n";
    let story = Manuscript::open(&[write(folder.path(), "story.fountain", script)]).unwrap();
    assert_eq!(story.to_string(), "# INT. SHOP—DAY\n\nZoë counts the till.\n\nTom: Who's there?\n");
    assert_eq!(story.passages().last().unwrap().quote, "Who's there?");
}

#[test]
fn contents_and_thanks_are_not_story_but_an_unheaded_opening_is() {
    let sentences = |text: &str| Manuscript::from_text("story.txt", text).unwrap().passages().count();
    let story = "Chapter 1\n\nThe rain had been falling on the town for three days, and the river stood higher than anyone remembered.\n";
    assert_eq!(
        sentences(&format!(
            "Contents\n\nThe flood ..... 1\nWhat came after ..... 9\n\n{story}\nAcknowledgements\n\nI thank my sister."
        )),
        1
    );
    assert_eq!(sentences(&format!("Contents\n\nChapter 1\n\nIt began long before that.\n\n{story}")), 2);
    assert_eq!(sentences("Dedication\n\nShe had always lacked it."), 1);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), docx("<w:p><w:r><w:t>It rained.</w:t></w:r></w:p>"));
    let mut huge = whole.clone();
    let entry = huge.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    huge[entry + 24..entry + 28].copy_from_slice(&2_000_000_000_u32.to_le_bytes());
    for (name, bytes, cause) in [
        ("a.pdf", b"%PDF-1.4".to_vec(), "export the manuscript"),
        ("a.doc", b"\xd0\xcf\x11\xe0".to_vec(), "save it as .docx"),
        ("locked.docx", b"\xd0\xcf\x11\xe0".to_vec(), "password"),
        ("text.docx", b"It rained.".to_vec(), "not a zip"),
        ("cut.docx", whole[..whole.len() / 2].to_vec(), "cut short"),
        ("huge.docx", huge, "limit of 100 MB"),
        ("deep.docx", docx(&"<a>".repeat(1000)), "nested past"),
        ("broken.docx", docx("<w:p>"), "XML is broken"),
        ("entity.docx", docx("&lol;"), "entity"),
        ("other.odt", whole, "content.xml"),
        ("cut.rtf", b"{\\rtf1 It rained.".to_vec(), "cut short"),
        ("deep.html", "<div>".repeat(1000).into(), "nested past"),
    ] {
        let message = Manuscript::open(&[write(folder.path(), name, bytes)]).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}
