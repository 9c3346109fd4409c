use super::Bible;
use crate::checks::testing;
use crate::project::dismissals::Dismissals;
use crate::{Report, World};

const EYES: &str = r#"Marta Voss had grey eyes. | world.look("Marta Voss", "eyes", "grey")
    Tom was a baker. | world.job("Tom", "baker")
    Marta's brown eyes narrowed. | world.look("Marta", "eyes", "brown")"#;

fn with(bible: &str, annotated: &str) -> (Report, World) {
    let (checker, text) =
        (testing::checker(), if bible.contains("version") { bible.into() } else { format!("version = 1\n{bible}") });
    let story = testing::story_with(&checker, annotated, &Bible::parse("bible.toml", text).unwrap(), false);
    (checker.report(&story, &checker.candidates(&story).unwrap()), World::of(&story, story.len()))
}

fn checks(bible: &str, annotated: &str) -> Vec<String> {
    with(bible, annotated).0.findings.into_iter().map(|finding| finding.check).collect()
}

fn rewritten(bible: Option<&str>, annotated: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bible.toml");
    bible.into_iter().for_each(|text| std::fs::write(&path, text).unwrap());
    let story = testing::story_with(&testing::checker(), annotated, &Bible::load(Some(&path)).unwrap(), false);
    super::write(&path, &story, &Default::default(), None).unwrap();
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn a_correction_and_a_comment_outlast_rewriting_and_the_sentence_itself() {
    let first = rewritten(None, EYES);
    assert_eq!(
        (rewritten(Some(&first), EYES), checks(&first, EYES)),
        (first.clone(), vec!["appearance-changes".to_owned()])
    );
    let edited = first
        .replace("value = \"brown\"", "# A trick of the light.\nvalue = \"grey\"")
        .replace("\"baker\"\n", "\"baker\" # so far\n");
    assert_eq!((rewritten(Some(&edited), EYES), checks(&edited, EYES)), (edited.clone(), vec![]));

    let revised = r#"Marta Voss rubbed her green eyes. | world.look("Marta Voss", "eyes", "green")"#;
    let kept = rewritten(Some(&edited), revised);
    assert!(
        kept.contains("# A trick of the light.") && kept.contains("# so far") && !kept.contains("had grey eyes"),
        "{kept}"
    );
    let (report, world) = with(&kept, revised);
    let (finding, pin) = (&report.findings[0], &report.findings[0].evidence[0]);
    assert_eq!(
        (&finding.check[..], &kept[pin.start..pin.end], report.coverage.sentences),
        ("contradicts-bible", "\"grey\"", 1)
    );
    assert_eq!(world.characters[0].details[0].value, "grey");
}

#[test]
fn characters_are_merged_and_split() {
    let two = EYES.replace("Marta's", "Nell's").replace("\"Marta\"", "\"Nell\"");
    let merged = rewritten(None, &two).replacen("aliases = []", "aliases = [\"Nell\"]", 1);
    assert_eq!((checks("", &two).len(), checks(&merged, &two).len()), (0, 1));
    let kept = rewritten(Some(&merged), &two);
    assert!(!kept.contains("name = \"Nell\"") && checks(&kept, &two).len() == 1, "{kept}");

    let split =
        rewritten(None, EYES).replace("aliases = [\"Marta\"]", "aliases = []") + "\n[[character]]\nname = \"Marta\"\n";
    assert!(checks(&split, EYES).is_empty() && checks(&rewritten(Some(&split), EYES), EYES).is_empty());
}

#[test]
fn a_scene_takes_its_narrator_and_may_be_a_flashback() {
    let scene = |more: &str| format!("[[scene]]\nchapter = \"story\"\n{more}");
    let told = r#"I had grey eyes. | world.look("I", "eyes", "grey")"#;
    assert_eq!(with(&scene("narrator = \"Ada\""), told).1.characters[0].name, "Ada");
    let life = "Tobias died in March. | world.dead('Tobias')\nTobias mended the gate. | world.here('Tobias')";
    assert_eq!((checks("", life).len(), checks(&scene("flashback = true"), life).len()), (1, 0));
}

#[test]
fn an_invented_calendar_and_a_scenes_date_are_counted_from() {
    let calendar =
        "[calendar]\nweekdays = [\"Sowday\", \"Reapday\", \"Restday\"]\nmonths = [{ name = \"Thaw\", days = 40 }]\n";
    let story = |day: &str| format!("It rained all Restday.\nThe next morning, {day}, was fine.");
    assert_eq!((checks(calendar, &story("Sowday")).len(), checks(calendar, &story("Reapday")).len()), (0, 1));
    let dated = "[[scene]]\nchapter = \"story\"\ndate = 1962-01-04";
    assert_eq!(
        checks(dated, "It rained.\nTwo days later the August sun beat down. | world.time('August')"),
        ["dates-disagree"]
    );
}

#[test]
fn a_mistake_is_reported_on_its_line() {
    for (text, problem) in [
        ("version = 2", "line 1: this release reads version 1"),
        ("version = 1\n[[character]]\nname = \"Ada\"\nalias = []", "line 4: unknown field `alias`"),
        ("version = 1\n[[scene]]\nchapter = \"1\"\ndate = \"soon\"", "line 4: a date needs"),
        ("version = 1\n[calendar]\nmonths = [{ name = \"A\", days = 0 }]", "line 2: a month has"),
    ] {
        let message = Bible::parse("bible.toml", text.into()).err().unwrap().to_string();
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn a_dismissal_holds_for_the_same_slip_and_hides_no_other() {
    let dismissed: Dismissals = testing::report(EYES).findings.iter().map(|finding| &finding.dismissal).collect();
    let left = |colour: &str| {
        let more =
            format!("It rained.\n{EYES}\nMarta closed her {colour} eyes. | world.look('Marta', 'eyes', '{colour}')");
        let checker = testing::checker();
        let story = testing::story(&checker, &more);
        checker.report(&story, &checker.weighed(&story, &dismissed).unwrap()[0]).findings.len()
    };
    assert_eq!(["grey", "brown", "violet"].map(left), [0, 0, 1]);
    assert_eq!(
        crate::project::dismissals::mark(["It’s late.", "Ada woke!"]),
        crate::project::dismissals::mark(["ada woke", "It's late"])
    );
}
