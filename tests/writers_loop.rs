//! A Word file through the whole loop, on the real models, with LibreOffice and Chromium as judges.

mod common;

use common::{SAMPLE, assert_refused, command, converted, json, run, write};
use serde_json::Value;
use std::path::{Path, PathBuf};

fn as_docx(folder: &Path, name: &str, markdown: &str) -> PathBuf {
    let block = |text: &str| match text.trim_start_matches('#') {
        title if title != text => format!("<h1>{title}</h1>"),
        _ => format!("<p>{}</p>", text.replace("blue eyes", "<i>blue</i> eyes")),
    };
    let html = write(
        folder,
        &format!("{name}.html"),
        format!("<meta charset=utf-8>{}", markdown.split("\n\n").map(block).collect::<String>()),
    );
    converted(html.as_ref(), "docx:MS Word 2007 XML")
}

fn checks(report: &Value) -> Vec<&str> {
    let mut checks: Vec<&str> =
        report["findings"].as_array().unwrap().iter().map(|one| one["check"].as_str().unwrap()).collect();
    checks.sort_unstable();
    checks
}

fn page_in_chromium(page: &str) -> String {
    let profile = tempfile::tempdir().unwrap();
    let mut browser = std::process::Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--dump-dom",
    ]);
    // Chromium will not start as root with its sandbox.
    let is_root = std::os::unix::fs::MetadataExt::uid(&profile.path().metadata().unwrap()) == 0;
    browser.args(is_root.then_some("--no-sandbox")).arg(format!("--user-data-dir={}", profile.path().display()));
    String::from_utf8(run(browser.arg(format!("file://{page}"))).stdout).unwrap()
}

#[test]
fn after_a_dismissal_a_correction_and_a_rewrite_only_the_new_slip_is_left() {
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (folder, cache) = (folder.path(), cache.path());
    let text =
        std::fs::read_to_string(SAMPLE).unwrap().replace("## Chapter 3", "## Chapter 3 <script>alert(1)</script>");
    let text = text.replace('<', "&lt;");
    let draft = as_docx(folder, "draft", &text);
    let (original, draft) = (std::fs::read(&draft).unwrap(), draft.to_str().unwrap());
    let named = |name: &str| folder.join(name).to_str().unwrap().to_owned();
    let make = |action: &str, format: &str, name: &str| {
        let output = run(&mut command(cache, &[action, draft, "--format", format, "--output", &named(name)]));
        assert!(output.status.code().unwrap() < 2, "{output:?}");
        named(name)
    };
    let (_, report) = json(cache, &["check", draft]);
    assert_eq!(checks(&report), ["acts-after-death", "appearance-changes", "uses-what-is-gone"]);

    let page = page_in_chromium(&make("check", "html", "report.html"));
    assert!(
        page.contains("<mark>Daniel had blue eyes")
            && page.contains("&lt;script&gt;alert")
            && !page.contains("<script"),
        "{page}"
    );
    let sarif: Value = serde_json::from_slice(&std::fs::read(make("check", "sarif", "report.sarif")).unwrap()).unwrap();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], report["findings"][0]["check"]);

    write(folder, "storyworld.toml", "version = 1\nauthor = \"Copy & Co\"\n");
    let copy = make("check", "docx", "commented.docx");
    let prose = |file: &str| storyworld::Manuscript::open(&[file]).unwrap().to_string();
    assert_eq!(prose(&copy), prose(draft));
    let opened = std::fs::read_to_string(converted(copy.as_ref(), "fodt")).unwrap();
    assert_eq!(
        (opened.matches("<dc:creator>Copy &amp; Co<").count(), opened.matches("<office:annotation-end").count()),
        (6, 6)
    );
    assert!(opened.contains("check this against Chapter 1: “Daniel had blue eyes"));
    let sheet = std::fs::read_to_string(converted(make("bible", "docx", "sheet.docx").as_ref(), "txt")).unwrap();
    assert!(sheet.contains("Martha Venn (also Martha") && sheet.contains("Sallow Reach"), "{sheet}");
    assert_refused(&mut command(cache, &["check", draft, "--format", "docx", "--output", draft]), "never overwritten");

    for finding in
        report["findings"].as_array().unwrap().iter().filter(|finding| finding["check"] != "appearance-changes")
    {
        assert_eq!(json(cache, &["dismiss", finding["id"].as_str().unwrap()]).0, 0);
    }
    json(cache, &["bible", draft]);
    let bible = std::fs::read_to_string(folder.join("storyworld-bible.toml")).unwrap();
    write(folder, "storyworld-bible.toml", bible.replace("value = \"brown\"", "value = \"blue\" # the lamplight"));
    let (status, report) = json(cache, &["check", draft]);
    assert_eq!((status, &report["dismissed"]), (0, &2.into()), "{report}");

    let slip = "Martha, who was fifty-eight, locked up.\n\nShe slept badly.\n\nIn the morning Martha, who was forty-one, rose early.";
    let rewrite = as_docx(folder, "rewrite", &text.replace("## Chapter 2", &format!("{slip}\n\n## Chapter 2")));
    let (_, report) = json(cache, &["check", rewrite.to_str().unwrap(), "--since", draft]);
    assert_eq!((checks(&report), &report["dismissed"]), (vec!["age-disagrees"], &2.into()), "{report}");
    assert!(report["since"]["facts"].as_array().unwrap().iter().any(|fact| fact["attribute"] == "age"), "{report}");
    assert_eq!(std::fs::read(draft).unwrap(), original);
}

#[test]
fn a_slip_between_two_books_is_found_and_one_inside_the_canon_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let first =
        "Chapter 1\n\nNoor had green eyes. Old Tobias died in March.\n\nChapter 2\n\nTobias mended the gate and waved.";
    let (first, second) = (
        write(folder.path(), "Spring.txt", first),
        write(folder.path(), "Autumn.txt", "Chapter 1\n\nNoor rubbed her brown eyes.\n\nIt was late."),
    );
    assert_eq!(checks(&json(folder.path(), &["check", &first]).1), ["acts-after-death"]);
    let (_, report) = json(folder.path(), &["check", &second, "--canon", &first]);
    assert_eq!(checks(&report), ["appearance-changes"]);
    assert_eq!(
        [0, 1].map(|side| &report["findings"][0]["evidence"][side]["chapter"]),
        ["Spring, Chapter 1", "Autumn, Chapter 1"]
    );

    let (_, test) = json(folder.path(), &["selftest", &second]);
    assert_eq!((&test["planted"], &test["caught"]), (&1.into(), &u8::from(test["slips"][0]["caught"] == true).into()));
    let (_, bench) =
        json(folder.path(), &["bench", &write(folder.path(), "new.txt", "It rained all day."), "--no-baselines"]);
    let tokens = |run: usize| bench["runs"][run]["counts"]["tokens read"].as_u64();
    assert!(tokens(0) > Some(0) && tokens(1).is_none() && tokens(2) > tokens(0), "{bench}");
}
