//! The prompted reader: on a mock server with faults, on a real llama-server, and embedded.

mod common;

use common::server::{KEY, said, serve};
use common::{assert_refused, command, dead_address, json, json_of, run, write};
use serde_json::{Value, json};
use std::path::Path;

const SMALL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const BABI: &str = "1 Ada went to the mill.\n2 Ada took the key.\n3 Where is the key?\tmill\t1 2\n4 Ada went to the barn.\n5 Where is the key?\tbarn\t2 4\n";

/// Answers each numbered sentence with the code of the first cue in it.
fn knowing(cues: &[(&str, &str)], message: &str) -> (&'static str, String) {
    let code = |(number, text): (&str, &str)| {
        format!("## {number}\n{}\n", cues.iter().find(|(cue, _)| text.contains(cue)).map_or("", |(_, code)| code))
    };
    said(&message.lines().filter_map(|line| line.split_once(". ")).map(code).collect::<String>(), "stop")
}

fn of_babi(message: &str) -> (&'static str, String) {
    knowing(
        &[
            ("mill", "world.go('Ada', 'mill')"),
            ("barn", "world.go('Ada', 'barn')"),
            ("key", "world.grab('Ada', 'key')"),
        ],
        message,
    )
}

#[test]
fn a_served_model_gives_the_whole_check_after_passing_faults_and_the_key_stays_secret() {
    let folder = tempfile::tempdir().unwrap();
    let story = write(folder.path(), "story.txt", "Marta had grey eyes.\n\nIt rained.\n\nMarta's brown eyes narrowed.");
    let (url, requests) = serve(|number, message| match number {
        0 => ("200 OK", json!({ "data": [{ "id": "large" }] }).to_string()),
        1 => ("429 Too Many Requests\r\nretry-after: 0", String::new()),
        2 => ("500 Oops", String::new()),
        3 => said("## 1\nworld.lo", "length"),
        _ => knowing(
            &[("grey", "world.look('Marta', 'eyes', 'grey')"), ("brown", "world['Marta'].look['eyes'] = 'brown'")],
            message,
        ),
    });
    let (status, report) =
        json_of(command(folder.path(), &["check", &story, "--endpoint", &url]).env("STORYWORLD_API_KEY", KEY));
    assert_eq!(
        (status, &report["findings"][0]["check"], &report["coverage"]["read"]),
        (1, &"appearance-changes".into(), &3.into())
    );
    assert_eq!(report["run"]["model"], format!("large at {url}/v1"));
    let (head, body) = requests.lock().unwrap().pop().unwrap();
    assert!(
        head.starts_with("POST /v1/chat/completions")
            && head.contains(&format!("Bearer {KEY}"))
            && body["model"] == "large"
    );
    let cache = std::fs::read(folder.path().join("answers-1.sqlite")).unwrap();
    assert!(!(String::from_utf8_lossy(&cache) + report.to_string().as_str()).contains(KEY));
}

#[test]
fn a_broken_off_benchmark_resumes_only_as_it_was_and_replays_without_a_model() {
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (data, record) = (write(folder.path(), "qa2.txt", BABI), write(folder.path(), "run.jsonl", ""));
    let (url, requests) = serve(|_, message| of_babi(message));
    let eval = ["eval", "babi", "--data", &data, "--endpoint", &url, "--model", "m", "--record", &record];
    assert_eq!(json(&cache.path().join("first"), &eval).1["score"], 1.0);
    let whole = std::fs::read_to_string(&record).unwrap();
    let last: Value = serde_json::from_str(whole.lines().last().unwrap()).unwrap();
    let workings = &last["item"]["workings"];
    assert!(
        workings["prompt"].as_str().unwrap().contains("def grab")
            && workings["program"].as_str().unwrap().contains("'barn'")
    );
    assert_eq!(
        workings["changes"][2][1],
        json!({ "name": "key", "attribute": "location", "from": "mill", "to": "barn" })
    );

    std::fs::write(&record, &whole[..whole.len() - 50]).unwrap();
    assert_refused(command(cache.path(), &eval).args(["--style", "comment"]), "other settings");
    assert_eq!(json(&cache.path().join("second"), &eval).1["score"], 1.0);
    assert_eq!((std::fs::read_to_string(&record).unwrap(), requests.lock().unwrap().len()), (whole, 3));
    let replay = ["eval", "babi", "--data", &data, "--replay", &record];
    let (_, replayed) = json_of(command(cache.path(), &replay).env("STORYWORLD_MODELS", cache.path()));
    assert_eq!(
        (&replayed["score"], &replayed["paper"]["abstract"], requests.lock().unwrap().len()),
        (&1.0.into(), &0.991.into(), 3)
    );

    let story = write(folder.path(), "story.txt", "Ada went to the mill. Ada took the key. Ada went to the barn.");
    let (_, world) =
        json(cache.path(), &["world", &story, "--schema", "babi", "--endpoint", &url, "--model", "m", "--after", "2"]);
    assert_eq!(
        (&world["step"]["sentence"]["quote"], world["step"]["changes"].as_array().unwrap().len()),
        (&"Ada took the key.".into(), 3)
    );
}

#[test]
fn re3_compares_like_attributes_and_bad_data_gets_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let tuple = json!({ "premise": "Ada is a nurse.", "alt_premise": "Ada is a pilot.", "story": "Ada, a nurse, sat.", "alt_story": "Ada the pilot sat." });
    let data = write(folder.path(), "re3.jsonl", format!("{tuple}\n"));
    let (url, _) = serve(|_, message| {
        knowing(
            &[("nurse", "world.occupation('Ada', 'nurse')"), ("pilot", "world.occupation('Ada', 'pilot')")],
            message,
        )
    });
    let (_, outcome) =
        json(folder.path(), &["eval", "re3", "--data", &data, "--endpoint", &url, "--model", "m", "--paper"]);
    assert_eq!(
        (&outcome["n"], &outcome["score"], &outcome["run"]["prompting"]["samples"]),
        (&4.into(), &1.0.into(), &3.into())
    );
    for (name, text, cause) in [
        ("re3", format!("{tuple}\n\n{{\"premise\": 1}}"), "bad: line 3"),
        ("babi", "1 Ada went home.\nWhere is Ada?".into(), "bad: line 2"),
        ("babi", "1 Ada went home.\n2 Where is Ada?".into(), "line 2: a question needs a tab"),
    ] {
        assert_refused(
            &mut command(folder.path(), &["eval", name, "--data", &write(folder.path(), "bad", text)]),
            cause,
        );
    }
}

/// The small model is too weak to be right, but it can write only what the schema allows.
#[test]
fn an_embedded_model_writes_each_style_repeatably() {
    let folder = tempfile::tempdir().unwrap();
    let story = write(folder.path(), "story.txt", "Ada walked into the mill. Ada lifted the key.");
    let code = |cache: &str, more: &[&str]| {
        let (status, world) =
            json_of(command(&folder.path().join(cache), &["world", &story, "--schema", "babi", "--code"]).args(more));
        assert_eq!(status, 0, "{world}");
        world["code"].as_str().unwrap().split_once("## Ada").unwrap().1.to_owned()
    };
    for (style, form) in
        [("abstract", "\nworld.go(\"Ada\""), ("comment", "\nworld[\""), ("specific", "def ada_lifted_the_key():\n    ")]
    {
        let written = code("first", &["--model", SMALL, "--style", style]);
        assert!(written.contains(form), "{written}");
    }
    let file = small_model();
    let sampled = ["--model", &file, "--samples", "3", "--seed", "5"];
    assert_eq!(code("second", &sampled), code("third", &sampled));
    assert_refused(&mut command(folder.path(), &["world", &story, "--model", &story]), "not a GGUF file");
}

#[test]
fn a_converted_file_is_served_by_llama_server() {
    let folder = tempfile::tempdir().unwrap();
    let one = write(folder.path(), "one.txt", "Ada walked into the mill.");
    // This converts it.
    json_of(&mut command(folder.path(), &["world", &one, "--schema", "babi", "--shots", "1", "--model", SMALL]));
    let (file, url) = (small_model(), dead_address());
    let program = std::env::var("LLAMA_SERVER").unwrap_or_else(|_| "llama-server".into());
    let mut server = std::process::Command::new(program);
    server.args([
        "--model",
        &file,
        "--port",
        url.rsplit(':').next().unwrap(),
        "--api-key",
        KEY,
        "--ctx-size",
        "2048",
        "--log-disable",
    ]);
    let mut server = server.spawn().expect("scripts/test installs llama-server");
    let is_up = || {
        reqwest::blocking::Client::builder()
            .no_proxy()
            .build()
            .unwrap()
            .get(format!("{url}/health"))
            .send()
            .is_ok_and(|reply| reply.status().is_success())
    };
    (0..600).take_while(|_| !is_up()).for_each(|_| std::thread::sleep(std::time::Duration::from_millis(100)));
    let served = ["world", &one, "--schema", "babi", "--shots", "1", "--endpoint", &url, "--format", "json"];
    let [with_key, without] =
        [KEY, ""].map(|key| run(command(&folder.path().join(key), &served).env("STORYWORLD_API_KEY", key)));
    server.kill().and_then(|()| server.wait()).unwrap();
    let world: Value = serde_json::from_slice(&with_key.stdout).unwrap_or_else(|_| panic!("{with_key:?}"));
    assert_eq!(with_key.status.code().unwrap(), 3 * world["coverage"]["failed"].as_i64().unwrap() as i32);
    assert!(String::from_utf8_lossy(&without.stderr).contains("401"), "{without:?}");
}

/// The converted file of `SMALL`: the only one under 200 MB.
fn small_model() -> String {
    let models = std::env::var_os("STORYWORLD_MODELS")
        .map_or_else(|| dirs::cache_dir().unwrap().join("storyworld/models"), Into::into);
    let files = Path::new(&models).read_dir().unwrap().map(|entry| entry.unwrap().path().join("model.gguf"));
    files
        .into_iter()
        .find(|file| file.metadata().is_ok_and(|file| file.len() < 200_000_000))
        .unwrap()
        .to_str()
        .unwrap()
        .to_owned()
}
