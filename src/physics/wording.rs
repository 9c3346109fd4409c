//! Holds a reader's calls against the text. The reader is small: it may invent a figure, misplace one or pass one over.

use super::problem::{Kind, Problem, Property, Property::*, Query, Stated};
use super::{Outcome, units};
use crate::english::{numbers, phrases};
use crate::reason::Call;

impl Problem {
    pub fn in_text(calls: &[Call], text: &str) -> Outcome<Self> {
        let mut calls = supported(calls, text)?;
        tell_namesakes_apart(&mut calls);
        let passed_over = Self::of(&calls)?.passed_over(&calls, text);
        let mut problem = Self::of(&[calls, passed_over].concat())?;
        problem.settle_heights(text);
        if matches!(problem.kind, Kind::Sliding | Kind::Projection | Kind::Climb)
            && phrases!("both|each|(are|were) \\w+").is_match(text)
            && !problem.asks(Speed)
        {
            problem.share(Speed);
        }
        // Two figures say more than "the same" does.
        let told = problem.clone();
        let differs = |of| told.figure(of, 0).zip(told.figure(of, 1)).is_some_and(|(one, other)| one != other);
        problem.stated.retain(|&(property, stated)| stated != Stated::Times(0, 1.0) || !differs(property));
        let asks_for_loss = phrases!(r"(much|find|calculate|what)( \w+){0,5} (lost|loss|dissipated)").is_match(text);
        problem.query = problem.query.map(|query| match query {
            Query::Whether(property, body, _) if offers_both(text) => Query::Compare(property, body),
            Query::What(Energy, body) if asks_for_loss => Query::What(EnergyLost, body),
            _ => query,
        });
        Ok(problem)
    }

    /// The figures that were not read, where it is plain whose and what they are.
    fn passed_over(&self, calls: &[Call], text: &str) -> Vec<Call> {
        let given: Vec<&[String]> =
            calls.iter().filter(|call| call.name == "given").map(|call| &call.values[..]).collect();
        let unit =
            |amount: &str| amount.trim_start_matches(|c: char| c.is_ascii_digit() || ". ".contains(c)).to_owned();
        let form = phrases!(r"\d+(\.\d+)? ?[a-z][a-z/]*");
        let mut unread: Vec<regex::Match> = form.find_iter(text).collect();
        unread.retain(|amount| !given.iter().any(|values| values[2].starts_with(amount.as_str())));
        let place = |found: &regex::Match| {
            let (amount, before) = (found.as_str(), &text[..found.start()]);
            if phrases!("reach(es)?( a speed of)?$").is_match(before.trim_end()) && amount.contains('/') {
                return (!self.states(FinalSpeed)).then(|| figure("both", "final speed", amount));
            }
            // If one body's was read, and there is just one more in that unit, it is the other body's.
            let alike: Vec<_> = given.iter().filter(|values| unit(&values[2]) == unit(amount)).collect();
            let [[name, property, _]] = alike.iter().map(|values| **values).collect::<Vec<_>>()[..] else {
                return None;
            };
            let other = self.bodies.get(if name == "both" { 1 } else { 1 - self.body(name).ok()? })?;
            let is_alone = given.iter().filter(|values| values[1] == *property).count() == 1
                && unread.iter().filter(|more| unit(more.as_str()) == unit(amount)).count() == 1;
            // A length may be a height as well.
            (is_alone && property != "distance").then(|| figure(other, property, amount))
        };
        unread.iter().filter_map(place).collect()
    }

    fn settle_heights(&mut self, text: &str) {
        if self.kind == Kind::Fall {
            // The reader writes a height of nothing for one that is not given, and may pass over a storey.
            self.stated.retain(|stated| !matches!(stated, (Height, Stated::Is(_, 0.0))));
            let storey = phrases!(r"\w+[- ](floor|storey)")
                .find_iter(text)
                .find(|found| !numbers::all(found.as_str()).is_empty());
            let height = storey.and_then(|found| units::value(found.as_str(), Height));
            let is_missing = self.bodies.len() == 1 && !self.states(Height);
            self.stated.splice(..0, height.filter(|_| is_missing).map(|height| (Height, Stated::Is(0, height))));
        }
        if self.bodies.len() == 2 && self.inputs().contains(&Height) && phrases!("side by side|together").is_match(text)
        {
            self.share(Height);
            if !self.states(Height) && !self.states(Distance) && self.kind != Kind::Projection {
                self.stated.push((Height, Stated::Times(0, 1.0)));
            }
        }
        let is_only_alike = self.stated.iter().all(|&(of, stated)| of != Height || stated == Stated::Times(0, 1.0));
        let is_tilted = self.kind == Kind::Projection && self.figure(Angle, 0).is_some_and(|angle| angle > 0.0);
        if is_only_alike
            && (self.kind == Kind::Climb || is_tilted && phrases!("(level|flat|from the) ground").is_match(text))
        {
            *self = self.without(Height);
        }
    }
}

fn figure(name: &str, property: &str, amount: &str) -> Call {
    Call { name: "given".into(), values: [name, property, amount].map(String::from).into() }
}

fn figures(text: &str) -> Vec<String> {
    let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|one| one.trim_matches('.').to_owned());
    // Neither "no air" nor "0.2" states a zero.
    let is_stated = |number: &numbers::Number| number.value != 0 || phrases!("zero").is_match(text);
    let in_words = numbers::all(text).into_iter().filter(is_stated);
    numbers.filter(|one| !one.is_empty()).chain(in_words.map(|number| number.value.to_string())).collect()
}

/// The calls that the text bears out. A figure must be its own, but for those that words imply: "at rest" is 0, and "straight up" 90.
fn supported(calls: &[Call], text: &str) -> Outcome<Vec<Call>> {
    let is_in =
        |scenes: &[&str]| calls.iter().any(|call| call.name == "scene" && scenes.contains(&&call.values[0][..]));
    let is_implied = |property: &str| match property {
        "angle" => is_in(&["projection", "incline"]),
        "gravity" => phrases!("weightless|(no|without) gravity").is_match(text),
        _ => !["mass", "time"].contains(&property),
    };
    let has_no_air = phrases!(
        r"vacuum|(no|neglect\w*|ignor\w+|without|negligible)( the| any)? (air|drag)|(resistance|drag)( \w+){1,2} (negligible|ignored|neglected)"
    );
    let goes_up = phrases!(r"up (a|an|the|two|its)( \S+){0,4} (slopes?|ramps?|inclines?|hills?|planes?)|uphill")
        .is_match(text)
        && calls.iter().any(|call| call.values.iter().take(2).any(|value| value == "speed"))
        && !phrases!("down|released|bottom first").is_match(text);
    let (own, mut kept) = (figures(text), Vec::new());
    for call in calls {
        match (&call.name[..], &call.values[..]) {
            ("air", _) if has_no_air.is_match(text) => {}
            ("scene", [kind]) if kind == "incline" && goes_up => {
                kept.push(Call { values: vec!["climb".into()], ..call.clone() })
            }
            ("given", [name, property, amount]) => {
                match figures(amount).iter().find(|one| !own.contains(one)).map(String::as_str) {
                    Some("0" | "90") => kept.extend(is_implied(property).then(|| call.clone())),
                    Some(_) => return Err(format!("\"{amount}\" was read, but is not in the text")),
                    // In a fall, a length can only be the height.
                    None if is_in(&["free fall"])
                        && units::value(amount, Property::named(property)?).is_none()
                        && units::value(amount, Height).is_some() =>
                    {
                        kept.push(figure(name, "height", amount));
                    }
                    None => kept.push(call.clone()),
                }
            }
            _ => kept.push(call.clone()),
        }
    }
    Ok(kept)
}

/// Of two bodies with one name, the second has each property's second figure. A question may know one by its weight.
fn tell_namesakes_apart(calls: &mut [Call]) {
    let bodies: Vec<String> =
        calls.iter().filter(|call| call.name == "body").map(|call| call.values[0].clone()).collect();
    let [one, other] = &bodies[..] else { return };
    let names =
        if one == other { [format!("first {one}"), format!("second {one}")] } else { [one.clone(), other.clone()] };
    let (mut met, mut masses) = (Vec::new(), [None; 2]);
    for call in calls.iter_mut().filter(|call| ["body", "given"].contains(&&call.name[..])) {
        let property = call.values.get(1).cloned();
        if one == other && call.values[0] == *one {
            call.values[0].clone_from(&names[usize::from(met.contains(&property))]);
        }
        if let (Some(body), [_, property, amount]) =
            (names.iter().position(|name| *name == call.values[0]), &call.values[..])
            && property == "mass"
        {
            masses[body] = units::value(amount, Mass);
        }
        met.push(property);
    }
    let sticks = calls.iter().any(|call| call.name == "impact" && call.values[0] == "sticking");
    for call in calls.iter_mut().filter(|call| ["what", "compare", "whether"].contains(&&call.name[..])) {
        let heavier = masses[0].zip(masses[1]).map(|(first, second)| usize::from(second > first));
        let body = match &call.values[1] {
            name if names.contains(name) => None,
            name if phrases!("heavier|heavy").is_match(name) => heavier,
            name if phrases!("lighter|light").is_match(name) => heavier.map(|body| 1 - body),
            _ => (sticks && call.values[0] == "final speed").then_some(0),
        };
        if let Some(body) = body {
            call.values[1].clone_from(&names[body]);
        }
    }
}

/// "Is it greater or smaller?" cannot be answered with yes.
fn offers_both(text: &str) -> bool {
    phrases!(r"(greater|larger|bigger|higher|more|smaller|less|lower)( than)?,? (or )?(greater|larger|bigger|higher|more|smaller|less|lower)").is_match(text)
}
