//! Puts letters for the names in a sentence, and the names back in its code.

use crate::english::kin::Relation;
use crate::english::{names, words};
use std::ops::Range;

/// Keep in step with training/statements.py.
const MASKS: [&str; 5] = ["X", "Y", "Z", "W", "V"];

pub(super) struct Masked {
    pub text: String,
    names: Vec<String>,
}

/// What is surely a name: a letter, or a known given name with the capitalised words after it.
pub(super) fn names_in(text: &str) -> Vec<Range<usize>> {
    let all = words::split(text);
    let is_letter = |word: &words::Word| word.text.len() == 1 && word.is_capitalised();
    let may_be_a_word = |word: &words::Word| word.text == "I" || (word.text == "A" && word.start == all[0].start);
    let has_letters = all.iter().any(|word| is_letter(word) && !may_be_a_word(word));
    let mut found: Vec<Range<usize>> = Vec::new();
    for word in all.iter().filter(|word| word.is_capitalised() && Relation::named(word.text).is_none()) {
        let is_given = names::sex_of_given_name(&word.lower).is_some() && !["will", "may"].contains(&&word.lower[..]);
        match found.last_mut() {
            _ if is_letter(word) => found.extend(has_letters.then_some(word.start..word.end())),
            Some(last) if last.len() > 1 && &text[last.end..word.start] == " " && !is_given => last.end = word.end(),
            _ => found.extend(is_given.then_some(word.start..word.end())),
        }
    }
    found
}

impl Masked {
    pub fn of(sentence: &str) -> Self {
        let (mut text, mut names, mut end) = (String::new(), Vec::<String>::new(), 0);
        for range in names_in(sentence) {
            let name = &sentence[range.clone()];
            let known = names.iter().position(|known| known == name).unwrap_or_else(|| {
                names.push(name.into());
                names.len() - 1
            });
            let Some(mask) = MASKS.get(known) else { return Self { text: sentence.into(), names: Vec::new() } };
            text.extend([&sentence[end..range.start], mask]);
            end = range.end;
        }
        Self { text: text + &sentence[end..], names }
    }

    /// A name holds only letters, spaces, hyphens and apostrophes, so it stays within its string.
    pub fn restore(&self, code: &str) -> String {
        let (mut restored, mut end) = (String::new(), 0);
        for word in words::split(code) {
            if let Some((_, name)) = MASKS.iter().zip(&self.names).find(|(mask, _)| **mask == word.text) {
                restored.extend([&code[end..word.start], name]);
                end = word.end();
            }
        }
        restored + &code[end..]
    }
}

#[cfg(test)]
mod tests {
    use super::Masked;

    #[test]
    fn one_wording_has_one_form_whatever_its_names() {
        for (sentence, text, code) in [
            ("Mary Voss gave John's key to Mary Voss.", "X gave Y's key to X.", r#"f("John", "Mary Voss")"#),
            ("Y is left of X.", "X is left of Y.", r#"f("X", "Y")"#),
            ("A is left of K.", "X is left of Y.", r#"f("K", "A")"#),
            ("A dog and I left on Monday.", "A dog and I left on Monday.", r#"f("Y", "X")"#),
        ] {
            let masked = Masked::of(sentence);
            assert_eq!((&masked.text[..], &masked.restore(r#"f("Y", "X")"#)[..]), (text, code));
        }
    }
}
