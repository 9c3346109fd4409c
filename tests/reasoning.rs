//! Logical and physical questions as a user asks them, on the real translator, solver and simulator.

mod common;

use common::{command, json, run, write};
use serde_json::json;

#[test]
fn a_question_gets_its_chain_of_facts_and_rules() {
    let folder = tempfile::tempdir().unwrap();
    let text = "The mill is north of the inn. The barn is west of the mill. Mary went to the barn. She took the key. \
        Mary is the mother of Tom. Mary has a brother named John.";
    let story = write(folder.path(), "story.txt", text);
    for (question, answer, passages) in [
        ("How do you go from the inn to the barn?", "north, west", 2),
        ("How many things is Mary carrying?", "1", 1),
        ("How is John related to Tom?", "uncle", 2),
    ] {
        let (_, got) = json(folder.path(), &["ask", &story, "--question", question]);
        assert_eq!([&got["answer"], &got["source"]], [answer, "solver"], "{got}");
        assert!(
            got["evidence"].as_array().unwrap().len() == passages && got["proof"].as_array().unwrap().len() > passages
        );
    }
}

#[test]
fn an_audit_lists_the_wrong_label_and_plans_are_shortest() {
    let folder = tempfile::tempdir().unwrap();
    let item = |label: &str| {
        format!(
            "1 K is to the left of M.\n2 M is above T.\n3 What is the relation of the agent K to the agent T?\t{label}\t1\n"
        )
    };
    let data = write(folder.path(), "qa2.txt", item("upper-left") + &item("below"));
    let (_, outcome) = json(folder.path(), &["eval", "stepgame", "--data", &data, "--audit"]);
    assert_eq!([&outcome["score"], &outcome["audit"]["item 00002"]["solver"]], [&json!(0.5), &json!("upper-left")]);
    assert_eq!(json(folder.path(), &["eval", "pickplace", "--limit", "2"]).1["score"], 1.0);
}

#[test]
fn a_physical_question_is_simulated_or_declined_with_its_reason() {
    let folder = tempfile::tempdir().unwrap();
    let scene = folder.path().join("scene.xml");
    let ask =
        |question: &str| json(folder.path(), &["ask", "--question", question, "--scene", scene.to_str().unwrap()]).1;
    let question = "Two balls X and Y are dropped from the same height. X is heavier than Y. Which lands first?";
    assert_eq!(ask(question)["answer"], "the same");
    assert_eq!(ask("A stone is dropped from 20 m. How long does it take to land?")["answer"], "2.02 s");
    assert!(std::fs::read_to_string(&scene).unwrap().starts_with("<mujoco"));
    for (question, reason) in [
        ("A stone is dropped from a bridge. How long does it take to land?", "not stated"),
        ("What current flows through a 5 ohm resistor at 10 volts?", "not a push"),
    ] {
        let got = ask(question);
        assert!(got["answer"].is_null() && got["reason"].as_str().unwrap().contains(reason), "{got}");
    }
    let page = run(&mut command(folder.path(), &["ask", "--question", question, "--format", "html"])).stdout;
    assert!(String::from_utf8(page).unwrap().contains("<polyline"));
}

#[test]
fn the_physics_check_is_off_until_it_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let story =
        write(folder.path(), "story.txt", "The flowerpot took ten seconds to fall from the first-floor window.");
    assert_eq!(json(folder.path(), &["check", &story]).0, 0);
    let (_, report) = json(folder.path(), &["check", &story, "--physics"]);
    assert_eq!(report["findings"][0]["check"], "physically-impossible");
    assert!(report["findings"][0]["proof"].to_string().contains("0.782 s"), "{report}");
}
