//! Faults, and what comes of each. The table in docs/measurements.md is this file's.
#![cfg(target_os = "linux")]

mod common;

use common::server::{KEY, said, serve};
use common::{assert_refused, command, dead_address, json, json_of, run, write};
use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

const STORY: &str = "Marta had grey eyes.\n\nIt rained all day.\n\nMarta's brown eyes narrowed.\n";

type Fault = (&'static str, &'static str, fn(&Path));

const FAULTS: [Fault; 11] = [
    ("Killed while it downloads and converts a model", "The next run finishes it", killed_while_fetching),
    ("A model file is damaged", "`models verify` says so, and the next run makes it again", damaged_model),
    (
        "The disk fills during a conversion",
        "The cause is named, the draft removed, and the next run works",
        full_while_converting,
    ),
    (
        "Killed while it reads, caches and writes the bible",
        "The writer's notes stay, and the next run works",
        killed_while_writing,
    ),
    ("The disk fills while it writes the bible", "The cause is named, and the old bible is whole", full_while_writing),
    ("Two runs at once, on one cache and bible", "Both succeed, and the writer's notes stay", two_at_once),
    ("A batch is killed, and its last line torn", "It goes on, with no story lost or doubled", killed_batch),
    ("The endpoint is dead, or stalls", "Status 2, with the cause", silent_endpoint),
    ("It answers 429, 500, 401, 404 or a redirect", "Status 2, with the cause and without the key", refusing_endpoint),
    ("It silently truncates the prompt", "Status 2, with the cause", truncating_endpoint),
    (
        "Its reply is cut off, or is not the schema's code",
        "Status 3: those sentences count as not read",
        babbling_endpoint,
    ),
];

#[test]
fn nothing_is_lost_the_cause_is_named_and_the_next_run_works() {
    let mut table = String::from("| Fault | Outcome |\n| --- | --- |\n");
    for (fault, outcome, test) in FAULTS {
        let folder = tempfile::tempdir().unwrap();
        let story = write(folder.path(), "story.txt", STORY);
        println!("{fault}");
        test(folder.path());
        assert_eq!(std::fs::read_to_string(story).unwrap(), STORY);
        table += &format!("| {fault} | {outcome} |\n");
    }
    assert!(std::fs::read_to_string("docs/measurements.md").unwrap().contains(&table), "{table}");
}

fn within(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = command(&folder.join("cache"), arguments);
    command.current_dir(folder);
    command
}

fn models(folder: &Path, action: &str) -> Command {
    let mut command = within(folder, &["models", action, "questions"]);
    command.env("STORYWORLD_MODELS", folder.join("models"));
    command
}

fn state(command: &mut Command) -> Value {
    json_of(command).1["models"][0]["state"].clone()
}

fn kill_at_random(command: &mut Command, within_milliseconds: u64) {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..6 {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(random.u64(..within_milliseconds)));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
}

/// No file may grow past so many blocks, and a write beyond fails as on a full disk.
fn with_no_room(command: &Command, blocks: usize) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\""), "sh"]);
    shell.arg(command.get_program()).args(command.get_args()).current_dir(command.get_current_dir().unwrap());
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

fn killed_while_fetching(folder: &Path) {
    kill_at_random(models(folder, "fetch").env("HF_HUB_CACHE", folder.join("hub")), 2500);
    assert_eq!(state(models(folder, "fetch").env("HF_HUB_CACHE", folder.join("hub"))), "ready");
    assert_eq!(state(&mut models(folder, "verify")), "ready");
}

fn damaged_model(folder: &Path) {
    let (_, listed) = json_of(&mut models(folder, "fetch"));
    let file = Path::new(listed["models"][0]["folder"].as_str().unwrap()).join("weights.bin");
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[50_000] ^= 1;
    std::fs::write(file, bytes).unwrap();
    assert_eq!(
        ["verify", "fetch", "remove"].map(|action| state(&mut models(folder, action))),
        ["damaged", "ready", "absent"]
    );
}

fn full_while_converting(folder: &Path) {
    assert_refused(&mut with_no_room(&models(folder, "fetch"), 20_000), "File too large");
    assert!(std::fs::read_dir(folder.join("models")).unwrap().all(|entry| entry.unwrap().path().is_file()));
    assert_eq!(state(&mut models(folder, "fetch")), "ready");
}

/// Writes a bible with a note of the writer's, and gives a way to check that it is still there.
fn with_a_note(folder: &Path) -> impl Fn() -> String {
    assert!(run(&mut within(folder, &["bible", "story.txt"])).status.success());
    let file = folder.join("storyworld-bible.toml");
    std::fs::write(
        &file,
        format!("# My own note.{}\n{}", " Keep it.".repeat(200), std::fs::read_to_string(&file).unwrap()),
    )
    .unwrap();
    move || {
        Some(std::fs::read_to_string(&file).unwrap())
            .filter(|text| text.contains("My own note") && text.contains("grey"))
            .unwrap()
    }
}

fn killed_while_writing(folder: &Path) {
    let bible = with_a_note(folder);
    std::fs::remove_dir_all(folder.join("cache")).unwrap();
    for milliseconds in [1500, 100] {
        kill_at_random(&mut within(folder, &["bible", "story.txt"]), milliseconds);
        bible();
        assert_eq!(json_of(&mut within(folder, &["check", "story.txt"])).0, 1);
    }
}

fn full_while_writing(folder: &Path) {
    let bible = with_a_note(folder);
    let before = bible();
    assert_refused(&mut with_no_room(&within(folder, &["bible", "story.txt"]), 1), "too large");
    assert_eq!(bible(), before);
}

fn two_at_once(folder: &Path) {
    let bible = with_a_note(folder);
    std::fs::remove_dir_all(folder.join("cache")).unwrap();
    let children = [0, 1]
        .map(|_| within(folder, &["bible", "story.txt", "--threads", "1"]).stdout(Stdio::null()).spawn().unwrap());
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()) && bible().contains("Marta"));
}

fn killed_batch(folder: &Path) {
    let lines =
        (0..6).map(|id| format!("{}\n", json!({ "id": id, "text": format!("The clock struck {id}, and she left.") })));
    write(folder, "in.jsonl", lines.collect::<String>());
    let batch = || within(folder, &["check", "--batch", "in.jsonl", "--output", "out.jsonl"]);
    kill_at_random(&mut batch(), 1000);
    run(&mut batch());
    let whole = std::fs::read_to_string(folder.join("out.jsonl")).unwrap();
    write(folder, "out.jsonl", &whole[..whole.len() * 3 / 5]);
    assert!(run(&mut batch()).status.success());
    assert_eq!(std::fs::read_to_string(folder.join("out.jsonl")).unwrap(), whole);
    assert!(whole.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["id"].clone()).eq(0..6));
}

fn through(folder: &Path, url: &str) -> Command {
    let mut check = within(folder, &["check", "story.txt", "--endpoint", url, "--model", "m", "--timeout", "1"]);
    check.env("STORYWORLD_API_KEY", KEY);
    check
}

fn silent_endpoint(folder: &Path) {
    assert_refused(&mut through(folder, &dead_address()), "cannot be reached");
    assert_refused(&mut through(folder, "localhost:80"), "such as http://");
    let (stalled, _) = serve(|_, _| (std::thread::park(), said("", "stop")).1);
    assert_refused(&mut through(folder, &stalled), "within 1 s");
}

fn refusing_endpoint(folder: &Path) {
    for (status, body, cause) in [
        ("429 Slow\r\nretry-after: 0", String::new(), "keeps answering 429"),
        ("500 No\r\nretry-after: 0", String::new(), "keeps answering 500"),
        ("401 No", String::new(), "STORYWORLD_API_KEY"),
        ("404 No", json!({ "error": { "message": format!("no model for {KEY}") } }).to_string(), "no model for [key]"),
        ("307 Go\r\nlocation: /elsewhere", String::new(), "answered 307"),
        ("200 OK", "{}".into(), "OpenAI-compatible"),
    ] {
        assert!(
            !assert_refused(&mut through(folder, &serve(move |_, _| (status, body.clone())).0), cause).contains(KEY)
        );
    }
    assert_eq!(json(&folder.join("cache"), &["check", folder.join("story.txt").to_str().unwrap()]).0, 1);
}

fn truncating_endpoint(folder: &Path) {
    let reply = json!({ "choices": [{ "message": { "content": "## 1\n## 2" } }], "usage": { "prompt_tokens": 20 } });
    assert_refused(
        &mut through(folder, &serve(move |_, _| ("200 OK", reply.to_string())).0),
        "only part of the prompt",
    );
}

fn babbling_endpoint(folder: &Path) {
    for (reply, end) in
        [("All is well.", "stop"), ("## 1\nimport os\n## 2\nworld.dead('a'", "stop"), ("## 1\nworld.lo", "length")]
    {
        let (status, report) = json_of(&mut through(folder, &serve(move |_, _| said(reply, end)).0));
        assert_eq!((status, &report["coverage"]["failed"]), (3, &3.into()), "{reply}");
    }
}
