//! Judges from the text how an attribute may change.

use super::Operator;
use crate::english::{phrases, words};
use crate::schema::Changes;

/// What has no rule, and is spoken of in more sentences than this, is a passing matter such as a mood.
const MOST_WITHOUT_A_RULE: usize = 20;
/// In words, from a noun to the words that make a rule of it.
const FARTHEST_RULE: usize = 12;

/// What a sentence lays down, if it reads as a rule, and where.
pub(super) fn stated(text: &str) -> Option<(Changes, usize)> {
    let rises = phrases!(
        r"only( ever)? (rise|grow|climb|increase|go(es)? up)s?|never (fall|drop|shrink|lessen|go(es)? down)s?"
    );
    let by_rite = phrases!(
        r"(chang|alter|shed|los[et]|tak|giv|won|rais|mov|pass)\w*( \w+){0,3} (only (by|through|with|when|if|at)|unless|except|save by)|only( \w+){1,5} (can|could|may)"
    );
    let for_ever = phrases!(
        r"for life|for ?ever|lifelong|(till|until|to the) (death|grave)|permanent\w*|fixed (at|from|for)|unchang\w+|cradle|all (his|her|their|your) (life|days)|",
        r"(never|cannot|can't|no one|nobody|nothing|(could|does|may) not)( \w+){0,4} (chang|alter|swap|trad|undo|br[eo]a?k|shed|shift|switch)\w*",
    );
    let signs = [(rises, Changes::Forwards), (by_rite, Changes::WithCause), (for_ever, Changes::Never)];
    signs.into_iter().find_map(|(sign, changes)| Some((changes, sign.find(text)?.start())))
}

/// Whether the words before a rule speak of the noun in general: "a seal", "every clerk's seal", "Seals".
fn is_about(noun: &str, before: &str) -> bool {
    let Some(at) = words::find(before, &words::stem(noun)) else { return false };
    let (lead, rest) = (before[..at].trim_end(), words::split(&before[at..]));
    let is_any =
        phrases!(r"(an?|every|each|one)( \w+'s)?$").is_match(lead) && !phrases!("(in|with|to) an?$").is_match(lead);
    (is_any || (at == 0 && rest[0].lower.ends_with('s'))) && rest.len() <= FARTHEST_RULE
}

/// With the sentence that says so, if one does. Without one, a count is taken only to rise, and a rare matter to need a cause.
pub(super) fn judge(operator: &Operator, texts: &[&str]) -> (Changes, Option<usize>) {
    let names_it = |at: &usize| operator.nouns.iter().any(|noun| words::share_a_word(noun, texts[*at]));
    let naming: Vec<usize> = (0..texts.len()).filter(names_it).collect();
    let rule = |at: usize, earlier: &str| {
        let (changes, start) = stated(texts.get(at)?)?;
        let before = format!("{earlier}{}", &texts[at][..start]);
        // "No one can change a seal" has its noun last.
        let is_its_object = |noun: &str| {
            let object =
                phrases!(r"(chang|alter|swap|trad|shed)\w* (an?|their|one's) (\w+)").captures(&texts[at][start..]);
            object.is_some_and(|found| words::share_a_word(noun, &found[3])) && !before.ends_with("who ")
        };
        operator.nouns.iter().any(|noun| is_about(noun, &before) || is_its_object(noun)).then_some((changes, Some(at)))
    };
    // A rule may come a sentence after its noun: "Each has a star. It never changes."
    let goes_on = |at: &&usize| texts.get(**at + 1).is_some_and(|next| phrases!("^(it|that)").is_match(next));
    let guess = match naming.len() > MOST_WITHOUT_A_RULE {
        true => Changes::Freely,
        false if operator.is_a_count() => Changes::Forwards,
        false => Changes::WithCause,
    };
    let in_the_next = || naming.iter().filter(goes_on).find_map(|&at| rule(at + 1, &format!("{} ", texts[at])));
    naming.iter().find_map(|&at| rule(at, "")).or_else(in_the_next).unwrap_or((guess, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_must_be_about_its_noun() {
        let judged = |texts: &[&str]| {
            let (noun, concept) = (String::from("seal"), String::new());
            let (nouns, changes) = ([noun.clone()].into(), Changes::Freely);
            judge(
                &Operator { noun, concept, nouns, mentions: Vec::new(), changes, rule: None, questions: Vec::new() },
                texts,
            )
        };
        assert_eq!(judged(&["A clerk's seal, once cut, is his for life."]), (Changes::Never, Some(0)));
        assert_eq!(judged(&["Nobody can change a seal."]), (Changes::Never, Some(0)));
        assert_eq!(judged(&["Each has a seal.", "It never changes."]), (Changes::Never, Some(1)));
        assert_eq!(judged(&["She dropped her seal and left the town for ever."]), (Changes::WithCause, None));
        assert_eq!(judged(&["His seal shone."; 30]), (Changes::Freely, None));
    }

    #[test]
    fn a_rule_is_told_from_a_plain_statement() {
        for (text, changes) in [
            ("A seal can never be changed.", Some(Changes::Never)),
            ("A seal is changed only by the court.", Some(Changes::WithCause)),
            ("A tally only ever rises.", Some(Changes::Forwards)),
            ("Her seal was a fox.", None),
        ] {
            assert_eq!(stated(text).map(|(changes, _)| changes), changes, "{text}");
        }
    }
}
