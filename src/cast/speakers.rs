//! Follows the story paragraph by paragraph: who each pronoun is, and who speaks each quotation.

use super::mentions::Attention;
use super::{Cast, Kind, Mention, Who};
use crate::english::{names, words};
use crate::manuscript::{Manuscript, Sentence};
use std::ops::Range;

/// After this many sentences without speech, a conversation is over.
const LONGEST_PAUSE: usize = 8;

#[derive(Default)]
struct Conversation {
    /// Who spoke last, and the other person who spoke before them.
    last: Option<Who>,
    before: Option<Who>,
    addressed: Option<Who>,
    /// The last speech had no closing mark, so it goes on.
    is_open: bool,
    ended_at: usize,
}

pub(super) fn follow(manuscript: &Manuscript, cast: &mut Cast) {
    let count = manuscript.sentences.len();
    (cast.speakers, cast.hearers) = (vec![None; count], vec![None; count]);
    let (mut narrated, mut talked_of, mut talk) = (Attention::default(), Attention::default(), Conversation::default());
    let mut start = 0;
    for sentences in manuscript.sentences.chunk_by(|a, b| a.paragraph == b.paragraph) {
        let paragraph = start..start + sentences.len();
        start = paragraph.end;
        if paragraph.start > talk.ended_at + LONGEST_PAUSE
            || manuscript.sentences[talk.ended_at].section != sentences[0].section
        {
            talk = Conversation::default();
        }
        let tag = paragraph
            .clone()
            .find_map(|index| Some((index, tag(&manuscript.sentences[index], &cast.mentions[index])?)));
        // Speakers take turns, so a paragraph that opens with speech turns to the other one.
        let next_in_turn = talk.addressed.or(talk.before).filter(|_| sentences[0].is_speech_at(0) && !talk.is_open);
        if let Some(who) = next_in_turn {
            narrated.notice(
                Some(who),
                cast.characters[who].sex,
                if paragraph.start <= talk.ended_at + 1 { 2.0 } else { 0.6 },
            );
        }
        for index in paragraph.clone() {
            resolve_narration(&manuscript.sentences[index], index, cast, &mut narrated);
        }
        if sentences.iter().all(|sentence| sentence.speech.is_empty()) {
            talk.is_open = false;
            continue;
        }

        let addressed = addressed(manuscript, cast, paragraph.clone());
        let is_free = |who: &Who| Some(*who) != addressed;
        let speaker = match tag.map(|(index, at)| &cast.mentions[index][at]) {
            Some(Mention { who: Some(who), kind: Kind::Name | Kind::First, .. }) => Some(*who),
            Some(tag) => {
                let fits = |who: &Who| is_free(who) && names::may_agree(tag.sex, cast.characters[*who].sex);
                let other =
                    || narrated.likeliest(tag.sex, &[addressed, talk.last, Some(cast.narrators[paragraph.start])]);
                tag.who.filter(fits).or(next_in_turn.filter(fits)).or_else(other)
            }
            None if talk.is_open => talk.last,
            None => {
                let acting = paragraph.clone().filter_map(|index| cast.subject(index)?.who).find(is_free);
                let introduced =
                    (paragraph.start > talk.ended_at + 1).then(|| cast.subject(paragraph.start - 1)?.who).flatten();
                let in_turn = [talk.addressed, talk.before].into_iter().flatten().find(is_free);
                acting
                    .or(introduced.filter(is_free))
                    .or(in_turn)
                    .or_else(|| narrated.likeliest(None, &[addressed, talk.last]))
            }
        };
        if speaker != talk.last {
            (talk.before, talk.last) = (talk.last, speaker);
        }
        let last = &sentences[sentences.len() - 1];
        (talk.addressed, talk.ended_at) = (addressed, paragraph.end - 1);
        talk.is_open =
            last.is_speech_at(last.text.len() - 1) && !last.text.ends_with('"') && !sentences[0].text.starts_with('—');
        let hearer = addressed.or(talk.before).or_else(|| narrated.likeliest(None, &[speaker]));
        if let Some(who) = speaker {
            narrated.notice(speaker, cast.characters[who].sex, 0.8);
        }
        for index in paragraph.filter(|&index| !manuscript.sentences[index].speech.is_empty()) {
            // One paragraph may hold two people's speech, each with its tag.
            let own =
                self::tag(&manuscript.sentences[index], &cast.mentions[index]).map(|at| &cast.mentions[index][at]);
            cast.speakers[index] = own.filter(|tag| tag.kind == Kind::Name).and_then(|tag| tag.who).or(speaker);
            cast.hearers[index] = hearer;
            resolve_speech(index, cast, &mut talked_of);
        }
    }
}

/// Which mention stands beside a verb of speaking: "said Ann", "Ann said", "said the old man".
fn tag(sentence: &Sentence, mentions: &[Mention]) -> Option<usize> {
    let words = words::split(&sentence.text);
    let narrated = || (0..mentions.len()).filter(|&at| !mentions[at].in_speech && !mentions[at].is_possessive);
    let is_plain = |from: usize, to: usize, most: usize| {
        sentence.text.get(from..to).is_some_and(|gap| {
            gap.split_whitespace().count() <= most && !gap.contains([',', '"', ';']) && !gap.contains(" to ")
        })
    };
    let by_verb = words
        .iter()
        .filter(|word| words::is_speech_verb(&word.lower) && !sentence.is_speech_at(word.start))
        .find_map(|verb| {
            let before = narrated().rfind(|&at| is_plain(mentions[at].end, verb.start, 1));
            before.or_else(|| narrated().find(|&at| is_plain(verb.end(), mentions[at].start, 3)))
        });
    // Whatever the verb, the person straight after unfinished speech is speaking.
    let after_speech = || {
        let ends_open = |range: &&Range<usize>| sentence.text[..range.end].ends_with(",\"");
        sentence
            .speech
            .iter()
            .filter(ends_open)
            .find_map(|range| narrated().find(|&at| is_plain(range.end, mentions[at].start, 2)))
    };
    by_verb.filter(|_| !sentence.speech.is_empty()).or_else(after_speech)
}

/// The person called by name in a paragraph's speech: "Come here, Tom."
pub(super) fn addressed(manuscript: &Manuscript, cast: &Cast, paragraph: Range<usize>) -> Option<Who> {
    paragraph.flat_map(|index| cast.mentions[index].iter().map(move |mention| (index, mention))).find_map(
        |(index, mention)| {
            let text = &manuscript.sentences[index].text;
            let before =
                text[..mention.start].trim_end().trim_end_matches("dear").trim_end_matches("dearest").trim_end();
            let before = before.trim_end_matches("my").trim_end_matches("My").trim_end();
            let set_off = (before.is_empty() || before.ends_with([',', '"', '—']))
                && text[mention.end..].starts_with([',', '.', '!', '?', ';', '—']);
            mention.who.filter(|_| mention.kind == Kind::Name && mention.in_speech && set_off)
        },
    )
}

fn resolve_narration(sentence: &Sentence, index: usize, cast: &mut Cast, attention: &mut Attention) {
    attention.fade();
    let narrator = Some(cast.narrators[index]);
    let mut subject: Option<Option<Who>> = None;
    for mention in cast.mentions[index].iter_mut().filter(|mention| !mention.in_speech) {
        let is_object = !mention.is_possessive && ["him", "her"].contains(&&sentence.text[mention.start..mention.end]);
        match mention.kind {
            Kind::First => mention.who = narrator,
            // "Tom hit him" is not Tom hitting himself.
            Kind::Pronoun => {
                mention.who = attention.likeliest(mention.sex, &[narrator, subject.flatten().filter(|_| is_object)])
            }
            Kind::Name | Kind::Noun => {}
        }
        let is_subject = subject.is_none() && !mention.is_possessive && !is_object;
        let by_role = if is_subject { 1.0 } else { 0.6 };
        let by_kind = match (mention.who, mention.kind) {
            (None, _) => 0.45,
            (_, Kind::Pronoun) => 0.8,
            _ => 1.0,
        };
        attention.notice(mention.who, mention.sex, by_role * by_kind);
        subject = subject.or(is_subject.then_some(mention.who));
    }
}

fn resolve_speech(index: usize, cast: &mut Cast, attention: &mut Attention) {
    attention.fade();
    let (speaker, hearer) = (cast.speakers[index], cast.hearers[index]);
    for mention in cast.mentions[index].iter_mut().filter(|mention| mention.in_speech) {
        match mention.kind {
            Kind::First => mention.who = speaker,
            Kind::Pronoun => mention.who = attention.likeliest(mention.sex, &[speaker, hearer]),
            Kind::Name | Kind::Noun => attention.notice(mention.who, mention.sex, 1.0),
        }
    }
}
