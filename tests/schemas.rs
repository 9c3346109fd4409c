//! A schema of the user's own: shown, read by questions, and induced. A mock server stands in for the larger model.

mod common;

use common::server::{said, serve};
use common::{assert_refused, command, json, run, write};

const STORY: &str = "Every mage has one totem, and a totem can never change. Kara's totem was the heron. \
    Bram's totem was the otter. They rode north for three days. Kara's totem, the wolf, was carved on her staff.";
const SCHEMA: &str = r#"version = 1
name = "mages"
extends = "fiction"
[[call]]
name = "totem"
about = "A mage's animal"
arguments = ["who: character", "animal: text"]
changes = "never"
says = "{who}'s totem is {animal}."
"#;

fn model() -> String {
    let reply = |number: usize, message: &str| match message.rsplit("\n\n").next().unwrap() {
        // The first try at the questions breaks a constraint.
        asked if asked.contains("[animal]") && number == 0 => "Is {B} a totem of {A}?",
        asked if asked.contains("Statement:") => "What is {A}'s totem?",
        asked if asked.contains("Question: Who") => "4. So: Kara's teacher was Merlin.\n5. Answer: Merlin",
        asked if asked.contains("Question:") => "4. So: They rode north for three days.\n5. Answer: three days",
        asked if asked.contains("heron") => "Kara (person) | totem | heron",
        asked if asked.contains("otter") => "Bram (person) | totem | otter",
        _ => "none",
    };
    serve(move |number, message| said(reply(number, message), "stop")).0
}

#[test]
fn questions_are_written_stored_and_then_find_a_slip() {
    let folder = tempfile::tempdir().unwrap();
    let (story, schema, url) =
        (write(folder.path(), "story.txt", STORY), write(folder.path(), "mages.toml", SCHEMA), model());
    assert!(
        run(&mut command(folder.path(), &["schema", "questions", &schema, "--endpoint", &url, "--model", "m"]))
            .status
            .success()
    );
    assert!(std::fs::read_to_string(&schema).unwrap().contains("animal: What is {who}'s totem?"));
    let (_, shown) = json(folder.path(), &["schema", "show", &schema]);
    assert!(
        shown["stubs"].as_str().unwrap().contains("def totem(")
            && shown["diagram"].as_str().unwrap().contains("\"totem\" -> \"ANIMAL\"")
    );

    let (_, report) = json(folder.path(), &["check", &story, "--schema", &schema]);
    assert_eq!([&report["run"]["reader"], &report["findings"][0]["entity"]], ["trained and questions", "Kara"]);
    let ask = |question: &str| {
        let flags = ["--schema", &schema, "--reader", "questions", "--endpoint", &url, "--model", "m"];
        json(folder.path(), &[&["ask", &story, "--question", question][..], &flags].concat()).1
    };
    assert!(ask("What is Bram's totem?")["answer"].as_str().unwrap().contains("otter"));
    let modelled = ask("For how many days did they ride?");
    assert_eq!([&modelled["answer"], &modelled["source"]], ["three", "model"], "{modelled}");
    assert!(ask("Who taught Kara?")["answer"].is_null());
}

#[test]
fn a_fact_answers_where_the_model_overlooks_it() {
    let folder = tempfile::tempdir().unwrap();
    let schema =
        write(folder.path(), "schema.toml", format!("{SCHEMA}questions = [\"animal: What is {{who}}'s totem?\"]"));
    let passage = serde_json::json!({
        "text": "Kara's totem was the heron.",
        "answers": { "What is this person's totem?": ["heron"], "Where was this person born?": [] },
    });
    let data = write(folder.path(), "passages.jsonl", passage.to_string());
    let url = serve(|_, _| said("4. So: it is not said.\n5. Answer: not said", "stop")).0;
    let score = |method: &[&str]| {
        let eval = ["eval", "answers", "--data", &data, "--endpoint", &url, "--model", "m"];
        json(folder.path(), &[&eval[..], &["--schema", &schema, "--reader", "questions"], method].concat()).1["score"]
            .clone()
    };
    assert_eq!([score(&[]), score(&["--method", "no-facts"])], [1.0, 0.5]);
}

#[test]
fn an_induced_schema_is_taken_as_it_is_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (story, schema, url) = (write(folder.path(), "story.txt", STORY), folder.path().join("world.toml"), model());
    let induce = |story: &str| {
        let mut induce = command(folder.path(), &["schema", "induce", story, "--endpoint", &url, "--model", "m"]);
        induce.arg("--output").arg(&schema);
        induce
    };
    let dull = run(&mut induce(&write(folder.path(), "dull.txt", "She went out. It rained.")));
    assert!(String::from_utf8_lossy(&dull.stdout).contains("nothing to induce") && !schema.exists(), "{dull:?}");
    assert!(run(&mut induce(&story)).status.success());
    assert!(std::fs::read_to_string(&schema).unwrap().contains("changes = \"never\""));
    assert_eq!(
        json(folder.path(), &["check", &story, "--schema", schema.to_str().unwrap()]).1["findings"][0]["entity"],
        "Kara"
    );
    assert_refused(&mut induce(&story), "never overwritten");
}
