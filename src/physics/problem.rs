//! A scene as the text states it: its kind, its bodies, what is said of them and what is asked.

use super::{Outcome, THE_SAME, units};
use crate::english::words;
use crate::reason::Call;
use Property::*;
use std::cmp::Ordering;

/// In SI units. Past these the engine's own limits are near.
const RANGE: std::ops::RangeInclusive<f64> = 1e-6..=1e8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Mass,
    Force,
    Acceleration,
    /// At the start.
    Speed,
    FinalSpeed,
    Height,
    Distance,
    Time,
    Friction,
    /// In degrees.
    Angle,
    Peak,
    Energy,
    Momentum,
    SpeedChange,
    Gravity,
    /// By both bodies of a collision together. The schema has no word for it.
    EnergyLost,
}

const NAMES: [(&str, Property); 16] = [
    ("mass", Mass),
    ("force", Force),
    ("acceleration", Acceleration),
    ("speed", Speed),
    ("final speed", FinalSpeed),
    ("height", Height),
    ("distance", Distance),
    ("time", Time),
    ("friction", Friction),
    ("angle", Angle),
    ("peak", Peak),
    ("energy", Energy),
    ("momentum", Momentum),
    ("speed change", SpeedChange),
    ("gravity", Gravity),
    ("loss of energy", EnergyLost),
];

/// By `Property`.
pub(super) type Values = [Option<f64>; NAMES.len()];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Motion,
    Sliding,
    Fall,
    Projection,
    Collision,
    Incline,
    /// Up a slope, until it stops.
    Climb,
}

/// What is said of a property. A number is a body's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stated {
    Is(usize, f64),
    /// That body has this multiple of the other's.
    Times(usize, f64),
    More(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Query {
    What(Property, usize),
    Which(Property, Ordering),
    Compare(Property, usize),
    Whether(Property, usize, Ordering),
}

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub kind: Kind,
    pub bodies: Vec<String>,
    pub stated: Vec<(Property, Stated)>,
    /// Of a collision, if it is stated.
    pub bounces: Option<bool>,
    pub is_chase: bool,
    pub query: Option<Query>,
}

impl Property {
    pub fn named(name: &str) -> Outcome<Self> {
        NAMES
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, property)| *property)
            .ok_or(format!("{name} is unknown"))
    }
}

impl std::fmt::Display for Property {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Speed => "starting speed",
            Peak => "greatest height",
            Energy => "kinetic energy",
            _ => NAMES[*self as usize].0,
        })
    }
}

impl Query {
    pub fn property(self) -> Property {
        let (Self::What(of, _) | Self::Which(of, _) | Self::Compare(of, _) | Self::Whether(of, ..)) = self;
        of
    }

    /// Given how the first body compares with the second.
    pub(super) fn answer(self, order: Ordering, names: &[String]) -> String {
        let of = |body: usize| if body == 0 { order } else { order.reverse() };
        match self {
            Self::Whether(_, body, wanted) => if of(body) == wanted { "yes" } else { "no" }.into(),
            _ if order.is_eq() => THE_SAME.into(),
            Self::Which(_, wanted) => names[usize::from(order != wanted)].clone(),
            Self::Compare(_, body) | Self::What(_, body) => if of(body).is_gt() { "greater" } else { "smaller" }.into(),
        }
    }
}

fn ordering(word: &str) -> Ordering {
    match word {
        "greater" => Ordering::Greater,
        "smaller" => Ordering::Less,
        _ => Ordering::Equal,
    }
}

fn amount(text: &str, property: Property, kind: Kind) -> Outcome<f64> {
    let value = units::value(text, property).ok_or_else(|| format!("\"{text}\" is not understood as a {property}"))?;
    match property {
        // Slowing down is often written with a minus.
        Acceleration | SpeedChange if value < 0.0 && matches!(kind, Kind::Sliding | Kind::Climb | Kind::Collision) => {
            Ok(-value)
        }
        Angle if value != 0.0 && !matches!(kind, Kind::Projection | Kind::Incline | Kind::Climb) => {
            Err("this scene has no angle".into())
        }
        _ if value < 0.0 => Err(format!("the {property} is negative ({text})")),
        Mass | Time | Gravity if value == 0.0 => Err(format!("the {property} is zero")),
        Angle if value > 90.0 => Err(format!("an angle of {text} is past upright")),
        _ if value != 0.0 && !RANGE.contains(&value) => Err(format!("a {property} of {text} is beyond the simulation")),
        _ => Ok(value),
    }
}

impl Problem {
    pub fn of(calls: &[Call]) -> Outcome<Self> {
        let named = |name: &'static str| calls.iter().filter(move |call| call.name == name).map(|call| &call.values[0]);
        let kind = match named("scene").next().map_or("", String::as_str) {
            "motion" => Kind::Motion,
            "friction" => Kind::Sliding,
            "free fall" => Kind::Fall,
            "projection" => Kind::Projection,
            "collision" => Kind::Collision,
            "incline" => Kind::Incline,
            "climb" => Kind::Climb,
            _ => return Err("it is not a push, a slide, a fall, a throw, a collision or a slope".into()),
        };
        if named("air").next().is_some() {
            return Err("air resistance depends on shape and size, which the scenes leave out".into());
        }
        let mut bodies: Vec<String> = named("body").cloned().collect();
        bodies.dedup();
        match bodies.len() {
            0 => return Err("no body is named".into()),
            1 if kind == Kind::Collision => bodies.push("the other".into()),
            3.. => return Err("a scene has at most two bodies".into()),
            _ => {}
        }
        let bounces = named("impact").next().map(|impact| impact == "elastic");
        let is_chase = named("course").next().is_some();
        let mut problem = Self { kind, bodies, stated: Vec::new(), bounces, is_chase, query: None };
        calls.iter().try_for_each(|call| problem.take(call))?;
        // A comparison that is asked for is to be simulated, whatever the question takes for granted.
        if let Some(query) = problem.query.filter(|query| !matches!(query, Query::What(..))) {
            problem
                .stated
                .retain(|(property, stated)| *property != query.property() || matches!(stated, Stated::Is(..)));
        }
        // Something that is pushed over rough ground does not slide to a halt.
        if kind == Kind::Sliding && problem.states(Force) && problem.states(Friction) && !problem.states(Speed) {
            problem.kind = Kind::Motion;
        }
        // Its speed is asked for on the way, so the scene is a push of nothing.
        if kind == Kind::Sliding
            && problem.asks(FinalSpeed)
            && (problem.states(Time) || problem.states(Distance))
            && !problem.states(Force)
        {
            problem.kind = Kind::Motion;
            problem.stated.extend((0..problem.bodies.len()).map(|body| (Force, Stated::Is(body, 0.0))));
            problem.share(Time);
        }
        Ok(problem)
    }

    pub(super) fn asks(&self, property: Property) -> bool {
        self.query.is_some_and(|query| query.property() == property)
    }

    pub(super) fn figure(&self, property: Property, body: usize) -> Option<f64> {
        self.stated.iter().find_map(|stated| match *stated {
            (of, Stated::Is(whose, value)) if of == property && whose == body => Some(value),
            _ => None,
        })
    }

    pub(super) fn without(&self, property: Property) -> Self {
        Self { stated: self.stated.iter().copied().filter(|stated| stated.0 != property).collect(), ..self.clone() }
    }

    /// If only one thing is stated of it, and that is a figure, both bodies have it.
    pub(super) fn share(&mut self, property: Property) {
        let mut all = self.stated.iter().filter(|stated| stated.0 == property);
        if self.bodies.len() == 2 && matches!((all.next(), all.next()), (Some((_, Stated::Is(..))), None)) {
            self.stated.push((property, Stated::Times(0, 1.0)));
        }
    }

    fn take(&mut self, call: &Call) -> Outcome<()> {
        let values: Vec<&str> = call.values.iter().map(String::as_str).collect();
        let (property, stated) = match (call.name.as_str(), &values[..]) {
            ("given", [name, property, text]) => {
                let property = Property::named(property)?;
                let is_shared = *name == "both" || property == Gravity && self.body(name).is_err();
                let bodies = if is_shared { 0..self.bodies.len() } else { self.body(name).map(|at| at..at + 1)? };
                let value = amount(text, property, self.kind)?;
                if !is_shared {
                    // A body's own figure stands before one that was given for both.
                    let is_its = |stated: &Stated| matches!(stated, Stated::Is(whose, _) if bodies.contains(whose));
                    let is_of_both = self
                        .stated
                        .iter()
                        .filter(|stated| matches!(stated, (of, Stated::Is(..)) if *of == property))
                        .count()
                        > 1;
                    self.stated.retain(|(of, stated)| !(*of == property && is_of_both && is_its(stated)));
                }
                self.stated.extend(bodies.map(|body| (property, Stated::Is(body, value))));
                return Ok(());
            }
            ("same", [property]) => (property, Stated::Times(0, 1.0)),
            ("more", [property, name]) => (property, Stated::More(self.body(name)?)),
            ("times", [property, name, text]) => {
                let factor = units::number(text).filter(|factor| RANGE.contains(factor));
                (property, Stated::Times(self.body(name)?, factor.ok_or(format!("\"{text}\" is not a multiple"))?))
            }
            (question, [property, rest @ ..]) if ["which", "compare", "whether", "what"].contains(&question) => {
                let property = Property::named(property)?;
                self.query = Some(match (question, rest) {
                    ("which", [order]) => Query::Which(property, ordering(order)),
                    ("compare", [name]) => Query::Compare(property, self.body(name)?),
                    (_, [name, order]) => Query::Whether(property, self.body(name)?, ordering(order)),
                    (_, ["both"]) if matches!(property, Mass | Momentum | Energy) => {
                        return Err("it asks for a total".into());
                    }
                    (_, ["both"]) => Query::What(property, 0),
                    _ => Query::What(property, self.body(rest[0])?),
                });
                return Ok(());
            }
            _ => return Ok(()),
        };
        if self.bodies.len() == 2 {
            self.stated.push((Property::named(property)?, stated));
        }
        Ok(())
    }

    /// The one whose name has most words in common with `name`.
    pub(super) fn body(&self, name: &str) -> Outcome<usize> {
        let shared = |body: &String| {
            let own = words::split(body);
            let count = words::split(name).iter().filter(|word| own.iter().any(|one| one.lower == word.lower)).count();
            (body.eq_ignore_ascii_case(name), count)
        };
        match &self.bodies[..] {
            [one, other] if shared(one) == shared(other) => Err(format!("it is not clear which body \"{name}\" is")),
            [one, other] => Ok(usize::from(shared(other) > shared(one))),
            _ => Ok(0),
        }
    }

    pub(super) fn states(&self, property: Property) -> bool {
        self.stated.iter().any(|(stated, _)| *stated == property)
    }

    /// What the scene is built from. All else is measured.
    pub(super) fn inputs(&self) -> &'static [Property] {
        match self.kind {
            Kind::Motion => &[Mass, Force, Time, Speed, Friction, Gravity],
            Kind::Sliding => &[Mass, Speed, Friction, Gravity],
            Kind::Fall => &[Mass, Height, Speed, Gravity],
            Kind::Projection => &[Mass, Speed, Height, Angle, Gravity],
            Kind::Collision => &[Mass, Speed, Time],
            Kind::Incline => &[Mass, Height, Angle, Speed, Friction, Gravity],
            Kind::Climb => &[Mass, Angle, Speed, Friction, Gravity],
        }
    }

    /// The value of an input that goes without saying for `body`, and how to say so.
    pub(super) fn usual(&self, property: Property, body: usize) -> Option<(f64, &'static str)> {
        let concerns = |(of, stated): &(Property, Stated)| match stated {
            Stated::Is(whose, _) => *of == property && *whose == body,
            Stated::Times(_, 1.0) => {
                *of == property && self.stated.iter().any(|(it, one)| it == of && matches!(one, Stated::Is(..)))
            }
            _ => *of == property,
        };
        let is_asked = matches!(self.query, Some(Query::What(asked, _)) if asked == property);
        if self.stated.iter().any(concerns) || is_asked {
            return None;
        }
        let is_tilted = self.stated.iter().any(|stated| stated.0 == Angle && !matches!(stated.1, Stated::Is(_, 0.0)));
        match (property, self.kind) {
            (Gravity, Kind::Collision) => None,
            (Gravity, _) => Some((units::EARTH, "the Earth's gravity")),
            (Speed, Kind::Motion | Kind::Fall | Kind::Incline) => Some((0.0, "a start from rest")),
            (Friction, Kind::Motion | Kind::Incline | Kind::Climb) if !self.states(Friction) => {
                Some((0.0, "no friction"))
            }
            (Angle, Kind::Projection) if !is_tilted => Some((0.0, "a level throw")),
            (Height, Kind::Projection) if is_tilted && !self.states(Height) => Some((0.0, "a throw from the ground")),
            _ => None,
        }
    }

    /// Two pushes are compared at one moment, unless the text says where they end. An impact lasts as long for both.
    pub(super) fn shares_time(&self) -> bool {
        let has_an_end =
            [Time, Distance, FinalSpeed, Energy, Momentum, SpeedChange].iter().any(|end| self.states(*end));
        self.bodies.len() == 2
            && (self.kind == Kind::Collision || (self.kind == Kind::Motion && !has_an_end && !self.asks(Time)))
    }

    pub(super) fn assumptions(&self) -> Vec<String> {
        let usual = self.inputs().iter().filter_map(|&input| Some(self.usual(input, self.bodies.len() - 1)?.1));
        let own = match self.kind {
            Kind::Motion if self.shares_time() => Some("pushes that last equally long"),
            Kind::Collision => Some(if self.is_chase { "one line of travel" } else { "a head-on impact" }),
            Kind::Incline => Some("sliding to the foot, without rolling"),
            Kind::Climb => Some("sliding up until it stops, without rolling"),
            _ => None,
        };
        ["no air"].into_iter().chain(usual).chain(own).map(String::from).collect()
    }
}
