//! Files as writers save them.

use storyworld::Manuscript;

const CLEAN: &str = "Chapter 1\n\n\
    Mrs. Éloïse Hale crossed the yard at five, with the boys' boots under her arm and the rain coming on. It was cold—bitterly so.\n\n\
    \"Who's there?\" Tom asked. \"Speak up. I can't hear you.\"\n\n\
    * * *\n\n\
    Nobody answered.\n\n\
    Chapter 2\n\n\
    They left at dawn.\n";

fn quotes(name: &str, text: &str) -> Vec<String> {
    let passages: Vec<_> = Manuscript::from_text(name, text).unwrap().passages().collect();
    for passage in &passages {
        assert_eq!(passage.quote, text[passage.start..passage.end]);
    }
    passages.into_iter().map(|passage| passage.quote).collect()
}

#[test]
fn speech_stays_with_its_tag_and_a_title_with_its_name() {
    let quotes = quotes("story.txt", CLEAN);
    assert!(quotes[0].starts_with("Mrs. Éloïse") && quotes[0].ends_with("coming on."));
    assert_eq!(quotes[2..5], ["\"Who's there?\" Tom asked.", "\"Speak up.", "I can't hear you.\""]);
}

#[test]
fn every_way_of_saving_a_story_reads_alike() {
    let understood = |name: &str, text: &str| Manuscript::from_text(name, text).unwrap().to_string();
    let expected = understood("story.txt", CLEAN);
    let curly = CLEAN.replace("\"W", "“W").replace("\"S", "“S").replace('"', "”").replace('\'', "’");
    let wrapped = textwrap::fill(CLEAN, 60);
    for variant in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n\n", "\n\n\n  \n"),
        CLEAN.replace("\n\n", "\n\n\t"),
        CLEAN.replace(". ", ".  ").replace("at dawn", "at\u{a0}dawn"),
        CLEAN.replace('É', "E\u{301}").replace('ï', "i\u{308}"),
        CLEAN.replace('—', " -- "),
        CLEAN.replace("cold", "*cold*"),
        CLEAN.replace('"', "'"),
        curly.replace('“', "‘").replace('”', "’"),
        curly,
        wrapped.replace('\n', "\r\n"),
        wrapped,
        format!("THE YARD\n\nby A. Writer\n\n{CLEAN}"),
    ] {
        for name in ["story.txt", "story.md"] {
            assert_eq!(understood(name, &variant), expected, "{name}: {variant:?}");
            assert_eq!(quotes(name, &variant).len(), 7);
        }
    }
}

#[test]
fn markup_is_not_prose_and_no_prose_is_taken_for_markup() {
    let text = "---\ntitle: Yard\n---\n# One\n\n<!-- a note -->\n\nFish &amp; [chips](x.html) came.\n\n---\nShe ate.\n---\n\n    He paid.\n";
    assert_eq!(
        Manuscript::from_text("story.md", text).unwrap().to_string(),
        "# One\n\nFish & chips came.\n\n* * *\n\nShe ate.\n\n* * *\n\nHe paid.\n"
    );
}

#[test]
fn lines_that_only_look_like_headings_or_markup_are_prose() {
    for line in [
        "Ann has blue eyes",
        "Age: 34",
        "TOM DIED LAST NIGHT",
        "Part one: she had to steal the key.",
        "[Tom]: Dead",
        "She said <I am your sister> and left.",
        "1984. That was the year.",
    ] {
        let text = format!("{line}\n\nIt rained.\n\n# Two\n\nIt stopped.").replace("TOM", "He read.\n\nTOM");
        assert!(quotes("story.md", &text).join(" ").contains(line), "{line}");
    }
    let elided = Manuscript::from_text("story.txt", "He gave ’em the key. ‘Go,’ said Ann.").unwrap();
    assert!(elided.to_string().contains("He gave 'em the key. \"Go,\" said Ann."));
}

#[test]
fn chapters_in_a_folder_are_in_natural_order() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["10.txt", "2.md", "1.TXT", "Three.md", "Prologue.md", ".hidden.md", "cover.png"] {
        std::fs::write(folder.path().join(name), "It rained.").unwrap();
    }
    let chapters: Vec<String> =
        Manuscript::open(&[folder.path()]).unwrap().passages().map(|passage| passage.chapter).collect();
    assert_eq!(chapters, ["Prologue", "1", "2", "Three", "10"]);
    std::fs::write(folder.path().join("3.docx"), "PK").unwrap();
    assert!(Manuscript::open(&[folder.path()]).unwrap_err().to_string().contains("3.docx"));
}

#[test]
fn spans_are_exact_and_in_order_whatever_the_text() {
    let pieces = [
        "Ann",
        "said",
        "Mr.",
        " ",
        " ",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        ".",
        "?",
        "\"",
        "'",
        "“",
        "’",
        "é",
        "e\u{301}",
        "美",
        "🙂",
        "*",
        "_",
        "# ",
        "---",
        "—",
        "…",
        "&amp;",
        "<b>",
        "`",
        "\t",
        "Chapter 2",
        "\\",
        "[a](b)",
        "> ",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..2000 {
        let text: String = (0..random.usize(..60)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let Ok(story) = Manuscript::from_text(["a.md", "a.txt"][round % 2], &text) else { continue };
        let passages: Vec<_> = story.passages().collect();
        assert!(passages.iter().all(|passage| passage.quote == text[passage.start..passage.end]), "{text:?}");
        assert!(passages.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
    }
}

#[test]
fn text_without_punctuation_is_read_in_pieces_with_nothing_left_out() {
    let text = "word ".repeat(2000) + &"x".repeat(2000);
    let quotes = quotes("story.txt", &text);
    assert!(quotes.iter().all(|quote| quote.len() <= 700));
    assert_eq!(quotes.concat().replace(' ', ""), text.replace(' ', ""));
}
