//! The sorts of question that the world can answer.

use crate::english::kin::Relation;
use crate::manuscript;
use regex::Regex;

pub(crate) enum Question {
    Where(String),
    WhoHas(String),
    WhoKnows(String),
    Related(String, String),
    /// "Who is Ada's brother?"
    Relative(String, Relation),
    /// The whole question, which names someone and perhaps an attribute.
    Like(String),
}

impl Question {
    pub fn parse(question: &str) -> Option<Self> {
        let plain = manuscript::as_prose(question);
        let plain = plain.trim_end_matches(['?', '.', ' ']);
        let parts = |pattern: &str| {
            let found = Regex::new(&format!("(?i)^{pattern}(?: now| at the end.*)?$"))
                .expect("the patterns below are valid")
                .captures(plain)?;
            Some([1, 2].map(|group| found.get(group).map_or("", |part| part.as_str()).to_owned()))
        };
        let related = || {
            parts("how (?:is|was) (.+) related to (.+?)")
                .or_else(|| parts("how (?:are|were) (.+) and (.+) related"))
                .or_else(|| parts("what (?:relation )?(?:is|was) (.+) to (.+?)"))
        };
        let relative = || {
            parts("who (?:is|was) (.+)'s (.+?)")
                .and_then(|[of, relation]| Some(Self::Relative(of, Relation::named(&relation)?)))
        };
        parts("where(?:'s| is| are| was| were) (.+?)")
            .map(|[who, _]| Self::Where(who))
            .or_else(|| {
                parts("who (?:has|had|holds|owns|keeps|carries|is holding|is carrying|ends up with)(?: got)? (.+?)")
                    .map(|[thing, _]| Self::WhoHas(thing))
            })
            .or_else(|| parts("who (?:knows|knew)(?: about| that| of)? (.+?)").map(|[what, _]| Self::WhoKnows(what)))
            .or_else(|| related().map(|[one, other]| Self::Related(one, other)))
            .or_else(relative)
            .or_else(|| {
                parts("(?:what|which|how old|how tall|describe|where does|where did) (.+)")
                    .map(|_| Self::Like(plain.to_owned()))
            })
    }
}
