use super::*;

fn conflicts(module: &str, facts: &str) -> Vec<(String, Vec<usize>)> {
    let mut program = Program::default();
    (0..4).for_each(|time| program.event(0, time, 1.0));
    program.text += facts;
    program
        .conflicts(module, &Definitions::default())
        .unwrap()
        .into_iter()
        .map(|conflict| (conflict.rule, conflict.events))
        .collect()
}

#[test]
fn a_conflict_is_the_few_events_that_cause_it() {
    for (module, facts, rule, events) in [
        ("life", "acts(0). dies(1). acts(3).", "acts_after_death", [1, 3]),
        ("possession", "loses(1,0). gets(2,1). uses(2,2). uses(1,3).", "uses_what_is_gone", [0, 3]),
        ("attributes", "states(1,0). changes(1). states(2,2). states(3,3).", "value_differs", [2, 3]),
        ("location", "day(0,0..3). at(1,0). at(2,1). at(3,2). simultaneous(2).", "at_the_same_time", [1, 2]),
        ("age", "elapsed(0,0..3). era(0,0..3). aged(30,0). aged(31,1). aged(29,2).", "grows_younger", [1, 2]),
        (
            "calendar",
            "week(7). year(365). era(0,0..3). elapsed(T,0,T) :- T=0..3. weekday(6,0). weekday(0,1). weekday(4,2).",
            "wrong_weekday",
            [1, 2],
        ),
        ("family", "no_sibling(1,0). sibling(1,2,3). cousin(1,3,2).", "has_none", [0, 3]),
    ] {
        assert_eq!(conflicts(module, facts), [(rule.to_owned(), events.to_vec())], "{module}");
    }
}

#[test]
fn a_broken_module_is_a_failure_and_never_a_clean_story() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("asp_modules")).unwrap();
    let definitions = Definitions { overrides: Some(folder.path().into()) };
    for (module, problem) in [("a.\nb :- :- c.", "asp_modules/life.lp:2"), ("a. :- a.", "no answer")] {
        std::fs::write(folder.path().join("asp_modules/life.lp"), module).unwrap();
        let message = Program::default().conflicts("life", &definitions).unwrap_err().to_string();
        assert!(message.contains(problem), "{message}");
    }
}
