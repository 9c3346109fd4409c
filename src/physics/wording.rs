//! Holds a reader's calls against the text. The reader is small: it may invent a figure, or pass one over.

use super::problem::{Kind, Problem, Property, Property::*, Query, Stated};
use super::{Outcome, units};
use crate::english::{numbers, phrases};
use crate::reason::Call;

fn figures(text: &str) -> Vec<String> {
    let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|one| one.trim_matches('.').to_owned());
    let in_words = numbers::all(text).into_iter().map(|number| number.value.to_string());
    numbers.filter(|one| !one.is_empty()).chain(in_words).collect()
}

impl Problem {
    /// Refused if a figure is not the text's own, but for those that words imply: "at rest" is 0, and "straight up" 90.
    pub fn in_text(calls: &[Call], text: &str) -> Outcome<Self> {
        let (own, mut kept) = (figures(text), Vec::new());
        let has_angles =
            calls.iter().any(|call| call.name == "scene" && ["projection", "incline"].contains(&&call.values[0][..]));
        for call in calls {
            let is_implied = |property: &str| match property {
                "angle" => has_angles,
                "gravity" => phrases!("weightless|(no|without) gravity").is_match(text),
                _ => !["mass", "time"].contains(&property),
            };
            let invented = call
                .values
                .get(2)
                .filter(|_| call.name == "given")
                .and_then(|amount| figures(amount).into_iter().find(|one| !own.contains(one)));
            match invented.as_deref() {
                None => kept.push(call.clone()),
                Some("0" | "90") => kept.extend(is_implied(&call.values[1]).then(|| call.clone())),
                Some(_) => return Err(format!("\"{}\" was read, but is not in the text", call.values[2])),
            }
        }
        let mut problem = Self::of(&kept)?;
        let passed_over = problem.passed_over(&kept, text);
        if !passed_over.is_empty() {
            problem = Self::of(&[kept, passed_over].concat())?;
        }
        problem.settle_heights(text);
        // Two figures say more than "the same" does.
        let told = problem.clone();
        let differs =
            |property| told.figure(property, 0).zip(told.figure(property, 1)).is_some_and(|(one, other)| one != other);
        problem.stated.retain(|&(property, stated)| stated != Stated::Times(0, 1.0) || !differs(property));
        match problem.query {
            Some(Query::Whether(property, body, _)) if offers_both(text) => {
                problem.query = Some(Query::Compare(property, body))
            }
            Some(Query::What(Energy, _))
                if phrases!(r"(much|find|calculate|what)( \w+){0,5} (lost|loss|dissipated)").is_match(text) =>
            {
                return Err("it asks for the energy that is lost, which is not measured".into());
            }
            _ => {}
        }
        Ok(problem)
    }

    /// Where one body's figure was read and one more in the same unit was not, that is the other body's.
    fn passed_over(&self, calls: &[Call], text: &str) -> Vec<Call> {
        let given: Vec<&[String]> =
            calls.iter().filter(|call| call.name == "given").map(|call| &call.values[..]).collect();
        let unit =
            |amount: &str| amount.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ' ').to_owned();
        let unread: Vec<&str> = phrases!(r"\d+(\.\d+)? ?[a-z][a-z/]*")
            .find_iter(text)
            .map(|found| found.as_str())
            .filter(|amount| !given.iter().any(|values| values[2].starts_with(amount)))
            .collect();
        let other = |values: &&[String]| {
            let [name, property, amount] = values else { return None };
            let is_alone = given.iter().filter(|other| other[1] == *property).count() == 1;
            let alike: Vec<&&str> = unread.iter().filter(|other| unit(other) == unit(amount)).collect();
            let body = if name == "both" { 1 } else { 1 - self.body(name).ok()? };
            let values = vec![self.bodies.get(body)?.clone(), property.clone(), alike.first()?.to_string()];
            // Heights and distances have one unit, so either could be meant.
            (is_alone && alike.len() == 1 && Property::named(property) != Ok(Distance))
                .then(|| Call { name: "given".into(), values })
        };
        given.iter().filter_map(other).collect()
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
        let is_tilted = self.figure(Angle, 0).is_some_and(|angle| angle > 0.0);
        if self.kind == Kind::Projection
            && is_tilted
            && is_only_alike
            && phrases!("(level|flat|from the) ground").is_match(text)
        {
            *self = self.without(Height);
        }
    }
}

/// "Is it greater or smaller?" cannot be answered with yes.
fn offers_both(text: &str) -> bool {
    phrases!(r"(greater|larger|bigger|higher|more|smaller|less|lower)( than)?,? (or )?(greater|larger|bigger|higher|more|smaller|less|lower)").is_match(text)
}
