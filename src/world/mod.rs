//! Facts: what the executed calls say, about whom, and how surely. Pure.

pub(crate) mod fields;
pub(crate) mod state;
pub(crate) mod step;

use crate::cast::Who;
use crate::schema::Attribute;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    Narrated,
    Said,
    Past,
    Unreal,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Subject {
    Story,
    Character(Who),
    /// By the stem of its noun, so "the iron key" and "her key" meet; a check tells two keys apart.
    Thing(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub sentence: usize,
    pub standing: Standing,
    pub call: String,
    pub subject: Subject,
    /// The character's name, or the thing as the reader wrote it.
    pub name: String,
    pub attribute: Attribute,
    /// The last argument that is not a person: a colour, a place, a thing, a relation.
    pub value: String,
    /// A second person: whose relative, or the one given to.
    pub other: Option<Who>,
    /// Those of its call, with people as the cast names them.
    pub arguments: Vec<String>,
    /// The fact as a plain sentence.
    pub says: String,
    pub confidence: f32,
}

impl Fact {
    pub fn who(&self) -> Option<Who> {
        match self.subject {
            Subject::Character(who) => Some(who),
            _ => None,
        }
    }

    /// Narrated or asserted as so at this point of the story.
    pub fn is_present(&self) -> bool {
        matches!(self.standing, Standing::Narrated | Standing::Said)
    }
}
