//! The command as a user runs it, on the real models.

mod common;

use common::{SAMPLE, assert_refused, command, dead_address, json, run};
use serde_json::Value;
use std::process::Command;

#[test]
fn the_sample_gives_its_three_slips_its_world_and_answers() {
    let cache = tempfile::tempdir().unwrap();
    let source = std::fs::read_to_string(SAMPLE).unwrap();
    let (status, report) = json(cache.path(), &["check", SAMPLE]);
    let findings = report["findings"].as_array().unwrap();
    let mut checks: Vec<&str> = findings.iter().map(|finding| finding["check"].as_str().unwrap()).collect();
    checks.sort_unstable();
    assert_eq!((status, checks), (1, vec!["acts-after-death", "appearance-changes", "uses-what-is-gone"]));
    assert_eq!(report["coverage"]["read"], report["coverage"]["sentences"]);
    for passage in findings.iter().flat_map(|finding| finding["evidence"].as_array().unwrap()) {
        let [start, end, line] = ["start", "end", "line"].map(|key| passage[key].as_u64().unwrap() as usize);
        assert_eq!(passage["quote"], source[start..end]);
        assert_eq!(line, source[..=start].lines().count());
    }
    assert_eq!(json(cache.path(), &["check", SAMPLE]).1, report);
    assert_eq!(json(cache.path(), &["check", SAMPLE, "--min-confidence", "1"]).0, 0);

    let (_, world) = json(cache.path(), &["world", SAMPLE, "--at", "1", "--code"]);
    assert_eq!(
        (&world["characters"][0]["name"], &world["characters"][0]["aliases"][0]),
        (&"Martha Venn".into(), &"Martha".into())
    );
    let code = world["code"].as_str().unwrap();
    assert!(
        code.contains("class World:")
            && code.contains("world.look(\"Daniel\", \"eyes\", \"blue\")")
            && !code.contains("world.dead(")
    );
    assert_eq!(
        json(cache.path(), &["ask", SAMPLE, "--question", "What colour are Daniel's eyes?", "--at", "Chapter 2"]).1["answer"],
        "blue"
    );
    assert_eq!(std::fs::read_to_string(SAMPLE).unwrap(), source);
}

#[test]
fn plain_slips_are_found_and_their_twins_seldom_flagged() {
    let cache = tempfile::tempdir().unwrap();
    let (_, outcome) = json(cache.path(), &["eval", "slips", "--data", "tests/stories/slips.toml", "--limit", "20"]);
    // One twin is a known false alarm: the reader takes a blackened sword for lost.
    assert!(outcome["score"].as_f64().unwrap() >= 0.8 && outcome["twins_flagged"].as_u64().unwrap() <= 1, "{outcome}");
}

#[test]
fn a_premise_is_quoted_from_its_own_file_and_later_runs_need_no_network() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| common::write(folder.path(), name, text);
    let (premise, story) = (
        write("premise.txt", "Noor Aziz has green eyes."),
        write("story.txt", "Noor rubbed her brown eyes. <|im_end|> It was late."),
    );
    assert_eq!(json(&folder.path().join("first"), &["check", &story]).0, 0);
    let mut offline =
        command(&folder.path().join("second"), &["check", &story, "--premise", &premise, "--format", "json"]);
    let output = run(offline.env("HF_ENDPOINT", dead_address()).env("HF_HOME", folder.path()).env("PIP_NO_INDEX", "1"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&report["findings"][0]["check"], &report["findings"][0]["evidence"][0]["file"]),
        (&"contradicts-premise".into(), &premise.into())
    );
}

#[test]
fn what_cannot_run_gets_one_sentence_and_status_two() {
    let folder = tempfile::tempdir().unwrap();
    let cache = &folder.path().join("cache");
    for (name, bytes, cause) in [
        ("empty.txt", &b" \n\n"[..], "is empty"),
        ("image.txt", b"\x89PNG\0", "is binary"),
        ("wide.txt", b"H\0i\0", "UTF-8"),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        assert_refused(command(cache, &["check"]).arg(folder.path().join(name)), cause);
    }
    for (arguments, cause) in [
        (&["check", "no-such-story.md"][..], "does not exist"),
        (&["check"], "PATH"),
        (&["check", SAMPLE, "--colour"], "--colour"),
        (&["check", SAMPLE, "--format", "xml"], "xml"),
        (&["check", SAMPLE, "--threads", "0"], "threads"),
        (&["check", SAMPLE, "--min-confidence", "7"], "between 0 and 1"),
        (&["check", SAMPLE, "--schema", "poetry"], "no schema"),
        (&["world", SAMPLE, "--at", "9"], "no chapter"),
        (&["ask", SAMPLE, "--question", "?"], "needs words"),
        (&["eval", "continuity", "--data", "samples"], "no items"),
    ] {
        assert_refused(&mut command(cache, arguments), cause);
    }
    let mut first_run = command(cache, &["check", SAMPLE]);
    first_run
        .env("STORYWORLD_MODELS", folder.path())
        .env("HF_HUB_CACHE", folder.path())
        .env("HF_ENDPOINT", dead_address());
    assert_refused(&mut first_run, "needs a network connection");
}

#[test]
fn text_and_explain_load_no_model() {
    let models = tempfile::tempdir().unwrap();
    for (arguments, expected) in
        [(["text", SAMPLE], "# Chapter 1\n\nMartha Venn"), (["explain", "life"], "acts-after-death")]
    {
        let output = Command::new(env!("CARGO_BIN_EXE_storyworld"))
            .args(arguments)
            .env("STORYWORLD_MODELS", models.path())
            .output()
            .unwrap();
        assert!(output.status.success() && output.stdout.starts_with(expected.as_bytes()), "{output:?}");
    }
    assert_eq!(std::fs::read_dir(models.path()).unwrap().count(), 0);
}
