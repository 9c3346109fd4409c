use super::{Candidate, Case, Check};
use crate::Result;
use crate::logic::Conflict;
use crate::reason::{self, Call, Statements};
use crate::schema::Schema;
use crate::world::Standing;

pub(super) const CHECK: Check = Check {
    name: "breaks-a-rule",
    kind: "rule",
    summary: "These passages break a rule of the schema",
    explanation: "A logic module that your schema names finds a conflict.\n\n\
        With a module that lets no one serve two lords: \"Ada swore to the Duke.\" ... \"Ada swore to the Earl.\"\n\n\
        The rule is your own, so change the module if the story is right.",
    find,
};

/// The rule is certain, and the reading of each sentence is not.
const BELIEF: f32 = 0.8;
/// The trained reader's weaker calls are not given to the modules.
const SURE: f32 = 0.5;

fn find(case: &Case) -> Result<Vec<Candidate>> {
    let schema = &case.checker.schema;
    if schema.modules.is_empty() {
        return Ok(Vec::new());
    }
    let story = case.story;
    let mut told: Vec<(usize, Statements)> = (0..story.len()).map(|at| (at, Ok(Vec::new()))).collect();
    let mut tell = |at: usize, name: &str, values: Vec<String>| {
        let fits = schema.call(name).is_some_and(|call| call.arguments.len() == values.len());
        told[at]
            .1
            .iter_mut()
            .filter(|_| fits)
            .for_each(|calls| calls.push(Call { name: name.into(), values: values.clone() }));
    };
    for (change, call) in
        story.changes.iter().filter(|change| !change.undoes).filter_map(|one| Some((one, schema.call(&one.field)?)))
    {
        let values = call
            .has_subject()
            .then_some(&change.name)
            .into_iter()
            .chain(&change.keys)
            .chain(call.value().map(|_| &change.value));
        tell(change.sentence, &change.field, values.cloned().collect());
    }
    for fact in story.facts.iter().filter(|fact| fact.confidence >= SURE && fact.standing == Standing::Narrated) {
        tell(fact.sentence, &fact.call, fact.arguments.clone());
    }
    broken(schema, &told, |rule| format!("The rule \"{rule}\" is broken."))
}

/// A candidate for each conflict that the schema's modules derive.
pub(super) fn broken(
    schema: &Schema,
    told: &[(usize, Statements)],
    message: fn(&str) -> String,
) -> Result<Vec<Candidate>> {
    let calls = |sentence: &usize| {
        let at = told.binary_search_by_key(sentence, |(at, _)| *at).ok();
        at.into_iter().flat_map(|at| told[at].1.iter().flatten())
    };
    let candidate = |Conflict { rule, events }: Conflict| {
        let (rule, sentences): (_, Vec<usize>) =
            (rule.replace('_', " "), events.into_iter().filter(|at| calls(at).next().is_some()).collect());
        let stated = || sentences.iter().flat_map(calls);
        Some(Candidate {
            entity: stated().next()?.values[0].clone(),
            message: format!(
                "{} {}",
                message(&rule),
                stated().filter_map(|call| call.says(schema)).collect::<Vec<_>>().join(" ")
            ),
            proof: stated()
                .filter_map(|call| call.says(schema))
                .chain([format!("the solver finds a conflict: {rule}")])
                .collect(),
            confidence: BELIEF,
            needs_no_look: true,
            sentences,
            ..Candidate::default()
        })
    };
    Ok(reason::derive(schema, told, &[], &[])?.conflicts.into_iter().filter_map(candidate).collect())
}
