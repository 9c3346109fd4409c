//! Each logic module on a small story, written as calls.

use super::*;
use crate::definitions::Definitions;
use crate::schema::named;

/// A `/` ends each sentence.
fn told(story: &str) -> Vec<(usize, Statements)> {
    story.split('/').map(|sentence| Ok(Call::parse_all(sentence))).enumerate().collect()
}

#[track_caller]
fn answers(story: &str, question: &str, answer: &str, because: &[usize]) {
    let derived = derive(&named("logic"), &told(story), &Call::parse_all(question), &[]).unwrap();
    assert_eq!((&derived.answer.join(", ")[..], &derived.because[..]), (answer, because), "{question}");
}

#[test]
fn actions() {
    let story = "go Ada| mill / take Ada| key / go Ada| barn / drop Ada| key / go Ada| inn / give Tom| ring| Ada";
    answers(story, "ask_where Ada", "inn", &[4]);
    answers(story, "ask_where key", "barn", &[2, 3]);
    answers(story, "ask_formerly Ada| inn", "barn", &[2, 4]);
    answers(story, "ask_holder ring", "Ada", &[5]);
    answers(story, "ask_give what| ring| any", "Tom", &[5]);
    answers(story, "ask_where Bob", "", &[]);
}

#[test]
fn counting() {
    let story = "take Ada| key / take Ada| map / take Ada| hat / give Ada| map| Tom";
    answers(story, "ask_count Ada", "2", &[0, 2, 3]);
    answers(story, "ask_carried Ada", "key, hat", &[0, 2, 3]);
}

#[test]
fn indefinite() {
    let story = "go Ada| mill / absent Ada| mill / either Tom| inn| barn";
    answers(story, "ask_at Ada| mill", "no", &[1]);
    answers(story, "ask_where Ada", "", &[]);
    answers(story, "ask_at Tom| inn", "maybe", &[2]);
    answers(story, "ask_at Tom| mill", "no", &[2]);
}

#[test]
fn time() {
    answers("go Ada| inn; when evening / go Ada| mill; when morning", "ask_formerly Ada| inn", "mill", &[0, 1]);
    answers("earlier fire| trial / earlier duel| fire", "ask_earlier trial| duel", "no", &[0, 1]);
}

#[test]
fn position_and_paths() {
    let story = "lies mill| north| inn / lies barn| west| mill / lies well| south| inn";
    answers(story, "ask_position barn| inn", "northwest", &[0, 1]);
    answers(story, "ask_lies what| south| inn", "well", &[2]);
    answers(story, "ask_path barn| well", "east, south, south", &[0, 1, 2]);
    answers("lies A| left| B / lies C| above| B", "ask_lies A| below| C", "yes", &[0, 1]);
}

#[test]
fn size_and_orders() {
    answers("bigger trunk| box / smaller jar| box", "ask_smaller jar| trunk", "yes", &[0, 1]);
    answers("bigger trunk| box / bigger trunk| jar", "ask_smaller jar| box", "", &[]);
    let ring = told("lies a| north| b / lies b| northeast| c / lies a| south| c");
    assert_eq!(derive(&named("logic"), &ring, &[], &[]).unwrap().conflicts[0].events, [0, 1, 2]);
}

#[test]
fn relatives() {
    let story = "kin Mary Voss| mother| Tom / kin John| sibling| Mary / kin Lucy| wife| Tom";
    answers(story, "ask_kin John| Tom", "uncle", &[0, 1]);
    answers(story, "ask_kin Lucy| Mary", "daughter-in-law", &[0, 2]);
    answers(story, "ask_relative Tom| uncle", "John", &[0, 1]);
}

#[test]
fn deduction_and_induction() {
    answers("every owl| fear| fox / kind Pip| owl", "ask_trait Pip| fear", "fox", &[0, 1]);
    answers("kind Pip| owl / kind Mo| owl / trait Mo| colour| grey", "ask_trait Pip| colour", "grey", &[0, 1, 2]);
}

#[test]
fn motives() {
    answers("feels Ada| cold / go Ada| forge / feels Tom| cold", "ask_next Tom", "forge", &[1, 2]);
    answers("feels Ada| cold / go Ada| forge", "ask_why Ada| forge", "cold", &[0]);
}

#[test]
fn planning() {
    let story = "lies a| on| table / lies b| on| a";
    answers(story, "lies a| on| b; ask_plan moves", "b onto table, a onto b", &[0, 1]);
    answers(story, "lies a| on| b; lies b| on| a; ask_plan moves", "", &[]);
}

#[test]
fn grid() {
    let (number, text) = (Term::Number, |text: &str| Term::Text(text.into()));
    let given = [
        Atom::new("grid", [number(3)]),
        Atom::new("agent", [number(1), number(1), text("east")]),
        Atom::new("object", [0, 2, 2].map(number)),
        Atom::new("is", [number(0), text("cube")]),
    ];
    let derived = derive(&named("logic"), &[], &Call::parse_all("ask_route push| plainly; target cube"), &given);
    assert_eq!(derived.unwrap().answer, ["walk", "turn right", "walk", "push"]);
}

#[test]
fn text_stays_text() {
    let place = r#"x\"). answer(0, "y"). %"#;
    let story = [(0, Ok(vec![Call { name: "go".into(), values: vec!["Ada".into(), place.into()] }]))];
    assert_eq!(derive(&named("logic"), &story, &Call::parse_all("ask_where Ada"), &[]).unwrap().answer, [place]);
}

#[test]
fn a_schema_has_modules_of_its_own_and_a_faulty_one_is_named_or_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let schema = folder.path().join("mine.toml");
    let logic = Definitions::default().text("world_schemas/logic.toml").unwrap();
    std::fs::write(&schema, logic.replace("\"planning\",", "\"mine.lp\",")).unwrap();
    let with = |module: &str| {
        std::fs::write(folder.path().join("mine.lp"), module).unwrap();
        let schema = Schema::load(schema.to_str().unwrap(), &Definitions::default()).unwrap();
        derive(&schema, &told("go Ada| moon"), &[], &[]).map_err(|cause| cause.to_string())
    };
    assert_eq!(with("conflict(too_far, T) :- go(_, \"moon\", T).").unwrap().conflicts[0].rule, "too_far");
    assert!(with("a.\nb :- :- c.").unwrap_err().contains("mine.lp:2"));
    assert!(with("n(0). n(N + 1) :- n(N).").unwrap_err().contains("without bound"));
}
