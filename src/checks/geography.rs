use super::{Candidate, Case, Check, rules};
use crate::Result;
use crate::english::{phrases, words};
use crate::reason::Language;

pub(super) const CHECK: Check = Check {
    name: "map-or-order-changes",
    kind: "geography",
    summary: "These places or events cannot lie so",
    explanation: "Places are given bearings, or events an order, that cannot all be true.\n\n\
        \"The mill lay north of the church.\" ... \"The church was north of the mill.\"\n\n\
        Ignore it when there are two places of one name, or when a speaker is lost.",
    find,
};

/// Only sentences with such words are translated, and only if two of them share a word besides.
fn find(case: &Case) -> Result<Vec<Candidate>> {
    let (story, checker) = (case.story, case.checker);
    let cue = phrases!(
        r"(north|south|east|west)[a-z-]* (of|from)|(came|happened|took place|was held|was)( [\w']+){0,3} (before|after) the|preceded the"
    );
    let is_stated = |at: &usize| {
        let text = story.text(*at);
        cue.is_match(text)
            && !words::is_supposed(text)
            && !words::is_negated(text)
            && story.timeline.standing(*at).is_none()
    };
    let cued: Vec<usize> = (0..story.len()).filter(is_stated).collect();
    let has_a_fellow = |at: usize| {
        let own = words::stems(&cue.replace_all(story.text(at), " "));
        own.iter().any(|stem| {
            story.uses(stem, 0..story.len()).iter().any(|other| *other != at && cued.binary_search(other).is_ok())
        })
    };
    let wanted: Vec<usize> = cued.iter().copied().filter(|at| has_a_fellow(*at)).collect();
    if wanted.is_empty() || !checker.schema.has_fiction() || checker.options.asks_for_prompting() {
        return Ok(Vec::new());
    }
    let language = Language::named(checker, "logic")?;
    let mut told = language.translate(&story.manuscript.texts(), |at| wanted.binary_search(&at).is_ok())?;
    for (at, calls) in &mut told {
        let text = story.text(*at).to_lowercase().replace('-', "");
        // People move, and only places keep their bearings.
        let is_someone = |value: &String| {
            words::stems(value).is_empty()
                || story.facts.iter().any(|fact| fact.who().is_some() && fact.who() == story.cast.named(value))
        };
        let is_sound = |value: &String| text.contains(&value.to_lowercase().replace('-', "")) && !is_someone(value);
        match calls {
            Ok(calls) => {
                calls.retain(|call| ["lies", "earlier"].contains(&&call.name[..]) && call.values.iter().all(is_sound))
            }
            Err(cause) => _ = story.missed[*at].set(cause.clone()),
        }
    }
    rules::broken(&language.schema, &told, |rule| format!("These passages disagree about {rule}."))
}

#[cfg(test)]
mod tests {
    use crate::checks::testing::{passes, trips};

    #[test]
    fn bearings_that_go_round_in_a_ring() {
        let start = "The mill lay north of the church.\nThe forge stood to the north of the mill.\n";
        trips(&super::CHECK, &format!("{start}The church was north of the forge."));
        passes(&format!("{start}The church was south of the forge."));
    }
}
