//! An update of one of the schema's own fields to a change, with its people named as the cast names them.

use super::facts::{allows, names_a_person};
use crate::cast::Cast;
use crate::manuscript::Sentence;
use crate::sandbox::Update;
use crate::schema::forms::STORY;
use crate::schema::{Call, Kind, Schema};
use crate::world::fields::Change;

pub(super) fn of(update: &Update, call: &Call, at: (usize, &Sentence), cast: &mut Cast, schema: &Schema) -> Change {
    let mut values = Vec::new();
    for (argument, written) in call.arguments.iter().zip(&update.values) {
        let is_person = allows(&argument.kind, "character")
            && (argument.kind == Kind::Concepts(vec!["character".into()]) || names_a_person(written, cast));
        let is_name = written.starts_with(char::is_uppercase) && written != "I";
        let who = match cast.named(written) {
            _ if !is_person => None,
            Some(who) => Some(who),
            None if is_name => None,
            None => cast.resolve(written, at.0, at.1, 0).map(|(who, _)| who),
        };
        let bare = match &argument.kind {
            Kind::Concepts(_) => ["the ", "The ", "a ", "an "].iter().find_map(|article| written.strip_prefix(article)),
            _ => None,
        };
        values.push(who.map_or(bare.unwrap_or(written), |who| cast.name(who)).trim().to_owned());
    }
    let says = schema.attribute(call, &call.name).sentence(call, &values);
    let name = if call.has_subject() { values.remove(0) } else { STORY.into() };
    let keys: Vec<String> = values.drain(..call.keys().len().min(values.len())).collect();
    Change {
        sentence: at.0,
        name,
        field: call.name.clone(),
        keys,
        value: values.pop().unwrap_or_else(|| if update.undoes { "" } else { "yes" }.into()),
        undoes: update.undoes,
        holds: call.holds,
        changes: call.changes,
        asks: call.asks.clone(),
        says,
    }
}
