//! Judges from the text how an attribute may change.

use super::Operator;
use crate::english::{phrases, words};
use crate::schema::Changes;

/// What a sentence lays down, if it reads as a rule.
pub(super) fn stated(text: &str) -> Option<Changes> {
    let rises = phrases!(
        r"only( ever)? (rise|grow|climb|increase|go(es)? up)s?|never (fall|drop|shrink|lessen|go(es)? down)s?"
    );
    let by_rite = phrases!(
        r"(chang|alter|shed|los[et]|tak|giv|won|rais|mov|pass)\w*( \w+){0,3} (only (by|through|with|when|if|at)|unless|except|save by)|only( \w+){1,5} (can|could|may)"
    );
    let for_ever = phrases!(
        r"for life|for ?ever|lifelong|(till|until|to the) (death|grave)|permanent\w*|fixed (at|from|for)|unchang\w+|cradle|all (his|her|their|your) (life|days)|",
        r"(never|cannot|can't|no one|nobody|nothing|not)( \w+){0,4} (chang|alter|swap|trad|undo|br[eo]a?k|shed|shift|switch)\w*",
    );
    let signs = [(rises, Changes::Forwards), (by_rite, Changes::WithCause), (for_ever, Changes::Never)];
    signs.into_iter().find(|(sign, _)| sign.is_match(text)).map(|(_, changes)| changes)
}

/// With the sentence that says so, if one does. Without one, a count is taken only to rise, and all else to need a cause.
pub(super) fn judge(operator: &Operator, texts: &[&str]) -> (Changes, Option<usize>) {
    let names_it = |at: &usize| operator.nouns.iter().any(|noun| words::share_a_word(noun, texts[*at]));
    // A rule may come a sentence after its noun: "Each has a star. It never changes."
    let rule = |offset: usize| {
        (0..texts.len()).filter(names_it).find_map(|at| {
            Some((
                stated(texts.get(at + offset).filter(|text| offset == 0 || phrases!("it|that").is_match(text))?)?,
                Some(at + offset),
            ))
        })
    };
    rule(0)
        .or_else(|| rule(1))
        .unwrap_or((if operator.is_a_count() { Changes::Forwards } else { Changes::WithCause }, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_told_from_a_plain_statement() {
        for (text, changes) in [
            ("A seal can never be changed.", Some(Changes::Never)),
            ("A seal is changed only by the court.", Some(Changes::WithCause)),
            ("A tally only ever rises.", Some(Changes::Forwards)),
            ("Her seal was a fox.", None),
        ] {
            assert_eq!(stated(text), changes, "{text}");
        }
    }
}
