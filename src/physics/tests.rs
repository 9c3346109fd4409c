//! The real engine against the closed forms, which the product itself never uses.

use super::*;
use crate::checks::testing;
use crate::reason::Call;

const G: f64 = 9.81;

fn engine() -> &'static Mujoco {
    Mujoco::load(&testing::checker().judge.models).unwrap()
}

fn ask(calls: &str) -> Outcome<Verdict> {
    answer(&Problem::of(&Call::parse_all(calls))?, engine())
}

#[test]
fn amounts_agree_with_the_closed_forms() {
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..6 {
        let [m, n, v, h] = [(); 4].map(|()| (0.5 * 200f64.powf(random.f64()) * 100.0).round() / 100.0);
        let (degrees, grip) = (f64::from(random.u8(25..65)), f64::from(random.u8(5..35)) / 100.0);
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (mass, speed, height) = (format!("mass| {m} kg"), format!("speed| {v} m/s"), format!("height| {h} m"));
        let (angle, friction, force) =
            (format!("angle| {degrees}"), format!("friction| {grip}"), format!("force| {n} N"));
        let other = format!("{speed}; body b; given b| mass| {n} kg; given b| speed| 0; impact");
        for (scene, given, asked, expected) in [
            ("motion", vec![&mass, &force, &format!("time| {h} s")], "distance", n / m * h * h / 2.0),
            ("motion", vec![&mass, &force, &format!("distance| {h} m")], "final speed", (2.0 * n / m * h).sqrt()),
            ("friction", vec![&speed, &friction], "time", v / (grip * G)),
            ("friction", vec![&speed, &friction], "distance", v * v / (2.0 * grip * G)),
            ("free fall", vec![&height], "time", (2.0 * h / G).sqrt()),
            ("free fall", vec![&format!("final speed| {v} m/s")], "height", v * v / (2.0 * G)),
            ("projection", vec![&speed, &height], "distance", v * (2.0 * h / G).sqrt()),
            ("projection", vec![&speed, &angle], "distance", 2.0 * v * v * sin * cos / G),
            (
                "incline",
                vec![&height, &angle, &friction],
                "final speed",
                (2.0 * G * h * (1.0 - grip * cos / sin)).sqrt(),
            ),
            ("climb", vec![&speed, &angle, &friction], "distance", v * v / (2.0 * G * (sin + grip * cos))),
            ("collision", vec![&mass, &format!("{other} sticking")], "loss of energy", m * n * v * v / (2.0 * (m + n))),
            ("collision", vec![&mass, &format!("{other} sticking")], "final speed", m * v / (m + n)),
            ("collision", vec![&mass, &format!("{other} elastic")], "speed change", 2.0 * n * v / (m + n)),
        ] {
            let given: String = given.iter().map(|one| format!("given a| {one}; ")).collect();
            let calls = format!("scene {scene}; body a; {given} what {asked}| a");
            let amount = ask(&calls).unwrap_or_else(|cause| panic!("{calls}: {cause}")).amount.unwrap();
            assert!((amount / expected - 1.0).abs() < 0.005, "{calls}: {amount}, not {expected}");
        }
    }
}

#[test]
fn comparisons_hold_whatever_is_left_open() {
    for (calls, expected) in [
        ("scene free fall; same height; more mass| X; which time| smaller", THE_SAME),
        ("scene motion; same force; more mass| X; which acceleration| greater", "Y"),
        ("scene motion; same force; more acceleration| X; compare mass| X", "smaller"),
        ("scene incline; same height; more angle| Y; whether final speed| Y| greater", "no"),
        ("scene collision; more mass| X; which force| greater", THE_SAME),
    ] {
        assert_eq!(ask(&format!("body X; body Y; {calls}")).unwrap().answer, expected, "{calls}");
    }
}

#[test]
fn what_cannot_be_told_gets_its_reason() {
    for (calls, reason) in [
        ("scene other; what time| X", "not a push"),
        ("scene free fall; body Y; more mass| X; which time| smaller", "height"),
        ("scene free fall; given X| mass| -2 kg; given X| height| 3 m; what time| X", "negative"),
        ("scene free fall; given X| height| 1e300 m; what time| X", "beyond"),
        ("scene free fall; given X| height| 0 m; what time| X", "never starts"),
        ("scene free fall; given X| height| 3 m; air present; what time| X", "air"),
        ("scene free fall; given X| height| 3 m; given X| time| 9 s; what final speed| X", "has landed"),
        ("scene free fall; given X| height| 3 m; given X| time| 9 s; what energy| X", "cannot all be true"),
        ("scene incline; given X| height| 3 m; given X| angle| 5; given X| friction| 0.9; what time| X", "holds it"),
    ] {
        let cause = ask(&format!("body X; {calls}")).unwrap_err();
        assert!(cause.contains(reason), "{calls}: {cause}");
    }
    assert!(engine().run("<mujoco><nonsense/></mujoco>", 1, |_| false).is_err());
}

#[test]
fn a_speed_on_the_way_is_told() {
    for (calls, expected) in [
        ("scene free fall; given X| height| 90 m; given X| time| 2 s", 2.0 * G),
        ("scene friction; given X| speed| 9 m/s; given X| friction| 0.1; given X| time| 2 s", 9.0 - 0.2 * G),
    ] {
        let amount = ask(&format!("body X; {calls}; what final speed| X")).unwrap().amount.unwrap();
        assert!((amount / expected - 1.0).abs() < 0.01, "{calls}: {amount}");
    }
}

#[test]
fn the_text_mends_what_the_reader_wrote() {
    let told = |text: &str, calls: &str| {
        let problem = Problem::in_text(&Call::parse_all(&format!("body X; body Y; {calls}")), text)?;
        answer(&problem, engine()).map(|verdict| verdict.answer)
    };
    let (pushed, race) = ("X is 2 kg and Y is 7 kg.", "scene motion; same force; which acceleration| smaller");
    assert_eq!(told(pushed, &format!("{race}; given both| mass| 2 kg")).unwrap(), "Y");
    assert_eq!(told(pushed, &format!("{race}; given both| mass| 7 kg; given X| mass| 2 kg; same mass")).unwrap(), "Y");
    assert!(told(pushed, &format!("{race}; given X| mass| 3 kg")).unwrap_err().contains("not in the text"));
    let carts = "scene collision; body cart; body cart; impact elastic; given cart| mass| 1 kg; given cart| speed| 4 m/s; given cart| mass| 3 kg; given cart| speed| 0; what final speed| heavier cart";
    let carts = Problem::in_text(&Call::parse_all(carts), "A 1 kg cart at 4 m/s hits a 3 kg one at rest.").unwrap();
    assert_eq!(answer(&carts, engine()).unwrap().answer, "2 m/s");
    let fall = "scene free fall; air present; given both| gravity| 0; whether time| X| greater";
    assert_eq!(told("They drop side by side, with no air. Is X's time greater or smaller?", fall).unwrap(), THE_SAME);
}

#[test]
fn only_a_claim_that_is_far_out_is_refuted() {
    let refuted = |body: &str, calls: &str| {
        let problem = Problem::of(&Call::parse_all(&format!("scene free fall; body {body}; {calls}"))).unwrap();
        claims::refute(&problem, engine()).map(|refuted| refuted.verdict.answer)
    };
    let fall = |time: &str| format!("given it| height| first-floor; given it| time| {time}");
    assert_eq!(refuted("pot", &fall("ten seconds")).unwrap(), "0.782 s");
    assert_eq!([refuted("pot", &fall("a second")), refuted("leaf", &fall("ten seconds"))], [None, None]);
    assert_eq!(refuted("rock; body pebble", "same height; more mass| rock; more time| pebble").unwrap(), THE_SAME);
}
