use super::{Candidate, Case, Check, attributes};
use crate::Result;
use crate::english::{colours, phrases};
use crate::world::Fact;

pub(super) const CHECK: Check = Check {
    name: "appearance-changes",
    kind: "appearance",
    explanation: "Someone or something looks different, and nothing on the page has changed it.\n\n\
        \"She had her father's grey eyes.\" ... \"Her brown eyes narrowed.\"\n\n\
        It follows eyes, hair, height, scars and their side, and the colour and material of things. Dye, a razor, paint or \
        the passing of years excuses a change. Ignore it when the difference is a disguise or a trick of the light.",
    find,
};

fn find(case: &Case) -> Result<Vec<Candidate>> {
    attributes::conflicts(case, &case.story.calls(&["look"]).collect::<Vec<_>>(), weigh)
}

/// A face may be white on one page and red on the next.
fn weigh(earlier: &Fact, later: &Fact) -> f32 {
    let both = |test: &dyn Fn(&str) -> bool| test(&earlier.value) && test(&later.value);
    let is_bloodshot = |value: &str| colours::families(value).iter().any(|family| ["red", "white", "pink"].contains(family));
    match earlier.attribute.name.as_str() {
        _ if both(&|value| phrases!("left|right").is_match(value)) => 1.0,
        "eyes" if both(&|value| !is_bloodshot(value) && (!colours::families(value).is_empty() || phrases!("dark|pale").is_match(value))) => 1.0,
        "colour" if earlier.who().is_some() => 0.6,
        "hair" | "beard" if both(&|value| !colours::families(value).is_empty() || phrases!("bald|dark|clean-shaven").is_match(value)) => 1.0,
        "colour" | "material" | "height" => 0.95,
        "hair" | "beard" | "build" => 0.6,
        _ => 0.3,
    }
}
