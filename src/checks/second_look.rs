//! Every candidate, whether a rule or a hook raised it, is read again by a model trained on planted
//! slips. Its confidence weighs that model, the rule and the hooks together.

use super::{ALL, Candidate, Case, attributes, suspects};
use crate::english::words;
use crate::models::clash::KINDS;
use crate::report::rounded;
use crate::story::Story;
use crate::world::Fact;
use crate::{Finding, Result};
use serde::Serialize;
use std::collections::HashSet;

/// A rule's candidate that is weaker than this is not worth the time.
const LEAST_FOR_RULE: f32 = 0.05;
/// Nor is any that would stay under this confidence even after a firm second look.
const LEAST_HOPE: f32 = 0.3;
const FIRM_LOOK: f32 = 3.0;
const FAINT_LOOK: f32 = 2.5;
/// Past this, the hooks are surer only that two sentences are on one matter.
const HOOK_RANGE: f32 = 5.0;
/// The length in sentences of the stories that the weights were fitted on.
const FITTED_LENGTH: f32 = 100.0;
/// Beyond this, not even the plainest suspect in a novel could be reported.
const MOST_DISCOUNT: f32 = 15.0;
/// No finding is certain, and none may be rounded to look so.
const SUREST: f32 = 0.999;
/// The kinds of slip that are slips whichever scene comes first.
const TIMELESS: [&str; 5] = ["appearance", "identity", "kinship", "geography", "rule"];

/// What is known for and against a candidate. `training/calibrate.py` fits the weights.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Signs {
    /// The second look's log-odds.
    look: f32,
    /// The hooks' log-odds.
    hooks: f32,
    /// The product of a rule's doubts; 0 if no rule raised it.
    rule: f32,
    /// 1 if a passage lies in a dream, a memory or another strand, or a change between them has a cause.
    excused: f32,
    #[serde(skip)]
    is_against_premise: bool,
}

impl Signs {
    /// With a firm look, and no excuse.
    fn at_best(story: &Story, pair: [usize; 2], rule: f32) -> Self {
        let hooks = suspects::catch(story, pair).map_or(0.0, |odds| odds.clamp(-HOOK_RANGE, HOOK_RANGE));
        let is_against_premise = (story.pins..story.premise).contains(&pair[0]);
        Self { look: FIRM_LOOK, hooks, rule, excused: 0.0, is_against_premise }
    }

    fn of(story: &Story, pair: [usize; 2], rule: f32) -> Self {
        let timeline = &story.timeline;
        let aside = !timeline.are_in_order(pair[0], pair[1]) || pair.iter().any(|&at| timeline.standing(at).is_some());
        Self { excused: (aside || has_cause(story, pair)).into(), ..Self::at_best(story, pair, rule) }
    }

    pub(super) fn is_of_a_rule(self) -> bool {
        self.rule > 0.0
    }

    /// A longer story has more pairs that look alike by chance, and not many more slips.
    /// It also gives the rules more misread facts, so the longer it is, the more a faint second look counts against them.
    fn confidence(self, story: &Story) -> f32 {
        let chance = (story.len() as f32 / FITTED_LENGTH).clamp(1.0, MOST_DISCOUNT).ln();
        let faintness = (FAINT_LOOK - self.look).max(0.0) * chance / MOST_DISCOUNT.ln();
        (1.0 / (1.0 + (chance + faintness - self.odds()).exp())).min(SUREST)
    }

    fn odds(self) -> f32 {
        // A premise is a summary, and not the prose that the hooks and the rules were weighed on. These weights are from Re3.
        if self.is_against_premise {
            return -1.3 + 0.6 * self.look + 1.8 * self.rule - 1.55 * self.excused;
        }
        -1.48 + 0.63 * self.look + 0.33 * self.hooks + 6.66 * self.rule - 1.55 * self.excused
    }
}

impl Case<'_> {
    /// Whether a rule's candidate, as sure as it is so far, could yet be reported. If not, no model need be asked about it.
    pub(super) fn has_hope(&self, candidate: &Candidate) -> bool {
        let [one, other] = ends(candidate);
        let signs = Signs::at_best(self.story, [one.min(other), one.max(other)], candidate.confidence);
        candidate.needs_no_look
            || signs.confidence(self.story) >= LEAST_HOPE.min(self.checker.options.min_confidence as f32)
    }
}

/// The rules' candidates and one more for each suspect pair, with their confidence settled.
pub(super) fn weigh(case: &Case, mut candidates: Vec<Candidate>) -> Result<Vec<Candidate>> {
    let story = case.story;
    let excused: HashSet<[usize; 2]> = candidates.iter().filter(|candidate| candidate.is_excused).map(ends).collect();
    candidates.retain(|candidate| {
        candidate.confidence >= LEAST_FOR_RULE && may_conflict(story, candidate) && case.has_hope(candidate)
    });
    for candidate in &mut candidates {
        candidate.signs = Signs::of(story, ends(candidate), candidate.confidence);
        candidate.signs.excused = candidate.signs.excused.max(candidate.is_excused.into());
    }
    let raised: HashSet<[usize; 2]> = candidates.iter().map(ends).collect();
    let suspect = |pair: [usize; 2]| Candidate {
        sentences: pair.into(),
        signs: Signs::of(story, pair, 0.0),
        ..Candidate::default()
    };
    // In a long story only the firmest catch has hope. Against a premise the hooks do not count.
    let has_hope =
        |hooks: &f32| Signs { look: FIRM_LOOK, hooks: *hooks, ..Signs::default() }.confidence(story) >= LEAST_HOPE;
    let hopeless = (-HOOK_RANGE as i8..=HOOK_RANGE as i8).map(f32::from).rfind(|hooks| !has_hope(hooks));
    let suspects = suspects::pairs(story, hopeless.filter(|_| story.premise == story.pins))
        .into_iter()
        .filter(|pair| !raised.contains(pair) && !excused.contains(pair))
        .map(suspect);
    candidates.extend(suspects.filter(|candidate| candidate.signs.confidence(story) >= LEAST_HOPE));

    // The likeliest first, since findings are shown as they are confirmed.
    candidates.sort_by(|a, b| b.signs.odds().total_cmp(&a.signs.odds()));
    let progress = &case.checker.judge.models.progress;
    let (mut task, mut shown) = (progress.task("Looking again", candidates.len()), HashSet::new());
    for candidate in &mut candidates {
        let [earlier, later] = ends(candidate);
        if !candidate.needs_no_look {
            let clash = case.checker.judge.clash(&story.setting(earlier, later))?;
            candidate.signs.look = clash.odds;
            candidate.confidence = candidate.signs.confidence(story);
            if !raised.contains(&[earlier, later]) {
                describe(story, candidate, KINDS[clash.kind]);
            }
        }
        if rounded(candidate.confidence) >= case.checker.options.min_confidence
            && may_conflict(story, candidate)
            && !case.is_dismissed(candidate)
            && shown.insert(candidate.message.clone())
        {
            let finding = Finding::of(story, candidate);
            progress.watcher.iter().for_each(|watcher| watcher.found(&finding));
            if task.is_slow() {
                progress.say(&format!("Found: {}", finding.in_brief()));
            }
        }
        task.step()?;
    }
    candidates.retain(|candidate| may_conflict(story, candidate));
    Ok(candidates)
}

/// Where the order of two scenes is unknown, only what holds always can conflict.
fn may_conflict(story: &Story, candidate: &Candidate) -> bool {
    let holds_always = ALL.iter().any(|check| check.name == candidate.check && TIMELESS.contains(&check.kind));
    holds_always || candidate.sentences.windows(2).all(|pair| story.timeline.are_in_order(pair[0], pair[1]))
}

/// Whether both sentences tell of one attribute, and the story changes it on the way.
fn has_cause(story: &Story, [earlier, later]: [usize; 2]) -> bool {
    let is_changed = |fact: &Fact| {
        let is_alike = |other: &Fact| other.attribute.name == fact.attribute.name;
        let is_change = |other: &Fact| {
            other.call == "change" && other.confidence >= 0.3 && other.subject == fact.subject && is_alike(other)
        };
        story.facts_of(later).iter().any(is_alike)
            && (attributes::names_a_cause(story, fact, earlier + 1..later + 1)
                || (earlier + 1..=later).flat_map(|at| story.facts_of(at)).any(is_change))
    };
    story
        .facts_of(earlier)
        .iter()
        .filter(|fact| ["look", "job", "fact", "change"].contains(&fact.call.as_str()))
        .any(is_changed)
}

fn ends(candidate: &Candidate) -> [usize; 2] {
    [candidate.sentences[0], candidate.sentences[candidate.sentences.len() - 1]]
}

/// A suspect has no facts to tell of, only its kind and whom or what the two sentences share.
fn describe(story: &Story, candidate: &mut Candidate, kind: &str) {
    let (cast, [earlier, later]) = (&story.cast, ends(candidate));
    let people = |at: usize| cast.mentions[at].iter().filter_map(|mention| mention.who).chain(cast.speakers[at]);
    let named = |who| cast.name(who).to_owned();
    let in_both = people(later).find(|who| people(earlier).any(|other| other == *who)).map(named);
    let is_shared = |word: &words::Word| words::share_a_word(word.text, story.text(earlier));
    let uses = |word: &words::Word| story.uses(&words::stem(&word.lower), 0..story.len()).len();
    let word =
        words::split(story.text(later)).into_iter().filter(is_shared).min_by_key(uses).map(|word| word.text.to_owned());
    let about = in_both.as_ref().map_or_else(String::new, |name| format!(" where {name} is concerned"));
    let entity = if kind == "possession" { word.or(in_both) } else { in_both.or(word) };
    let check = ALL.iter().find(|check| check.kind == kind).expect("each kind has its check");
    candidate.check = check.name;
    candidate.entity = entity.or_else(|| people(later).next().map(named)).unwrap_or_else(|| "the story".into());
    candidate.message = format!("{}{about}.", check.summary);
    candidate.proof = vec!["no rule saw this: a model that read both passages doubts that both can hold".into()];
}
