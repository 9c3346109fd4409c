//! A scene that opens at an earlier time begins a new strand, and the undated scenes after it stay
//! there. How the scenes of two strands are ordered is not known.

use super::Note;
use crate::english::calendar::{self, Calendar, Date};
use crate::english::phrases;
use crate::manuscript::Manuscript;
use std::collections::HashMap;

/// The writer's dates, by each scene's first sentence. A flashback is outside the order of scenes.
pub(super) fn dates(notes: &[Note], calendar: &Calendar) -> HashMap<usize, Date> {
    let waking = notes.iter().filter(|note| !note.is_flashback);
    waking.filter_map(|note| Some((note.scene.start, calendar.date(&note.date)?))).collect()
}

/// Each sentence's strand. The story starts in strand 0, after the `premise` sentences of its premise.
pub(super) fn of(
    manuscript: &Manuscript,
    premise: usize,
    dates: &HashMap<usize, Date>,
    days_a_year: i32,
) -> Vec<usize> {
    let mut strands = vec![0; premise];
    // The first day of the last year or date named in each strand.
    let (mut years, mut strand, mut chapter): (Vec<Option<i32>>, _, _) = (vec![None], 0, None);
    for scene in manuscript.sentences[premise..].chunk_by(|a, b| a.section == b.section) {
        let first = &scene[0];
        let is_new_chapter = chapter.replace(first.chapter) != Some(first.chapter);
        let heading = is_new_chapter.then(|| manuscript.chapters[first.chapter].as_str());
        let opening = first.speech.is_empty().then_some(first.text.as_str());
        let dateline = phrases!(
            r"^(chapter \w+\W+)?(it (was|is) )?(in )?(the )?((spring|summer|autumn|fall|winter|\w+(ary|ber)|march|april|may|june|july|august),? (of )?|\w+, )?",
            r"[0-9]{4}"
        );
        let year = heading.into_iter().chain(opening).find_map(|text| calendar::year(dateline.find(text)?.as_str()));
        let date =
            dates.get(&strands.len()).filter(|date| date.year.is_some()).copied().unwrap_or(Date { year, days: None });
        let (first_day, last_day) = date.days.unwrap_or((0, days_a_year - 1));
        let [year, latest] = [first_day, last_day].map(|day| date.year.map(|year| year * days_a_year + day));
        let says = |pattern: &regex::Regex| {
            heading.into_iter().chain(opening).any(|text| pattern.is_match(text.trim_end_matches(['.', ':'])))
        };
        // "Two days before the wedding" and "A year ago she had left" do not move the scene back.
        let goes_back = says(phrases!(
            r"^(chapter \w+\W+)?([\w-]+ ){1,3}(day|week|month|year|summer|winter|decade)s? (earlier|before|ago|previously)($|, \w+)|^(then|before)$"
        )) && !says(phrases!("had"));
        let follows = |known: &Option<i32>| known.zip(latest).is_some_and(|(known, latest)| known <= latest);
        let is_out_of_order = year.is_some() && years[strand].is_some() && !follows(&years[strand]);
        match (0..years.len()).filter(|&at| follows(&years[at])).max_by_key(|&at| years[at]) {
            Some(resumed) => strand = resumed,
            None if strands.len() > premise && (goes_back || is_out_of_order) => {
                strand = years.len();
                years.push(None);
            }
            None if says(phrases!(r"^(now|today|(the )?present( day)?)$|^back in the present")) => strand = 0,
            None => {}
        }
        years[strand] = year.or(years[strand]);
        strands.resize(strands.len() + scene.len(), strand);
    }
    strands
}

#[cfg(test)]
mod tests {
    use crate::Manuscript;

    fn strands(text: &str) -> Vec<usize> {
        super::of(&Manuscript::from_text("story.md", text).unwrap(), 0, &Default::default(), 365)
    }

    #[test]
    fn going_back_begins_a_strand_and_a_later_date_resumes_one() {
        assert_eq!(strands("It rained.\n\n***\n\nTen years earlier, it snowed.\n\n***\n\nIt thawed."), [0, 1, 1]);
        assert_eq!(strands("# 1990\n\nA.\n\n# 1962\n\nB.\n\n# 1963\n\nC.\n\n# 1991\n\nD."), [0, 1, 1, 0]);
        assert_eq!(strands("In 1990 it rained.\n\n***\n\nShe had been born in 1950."), [0, 0]);
        assert_eq!(strands("It rained.\n\n***\n\nTwo days before the wedding, it snowed."), [0, 0]);
        assert_eq!(strands("A.\n\n***\n\nA year ago.\n\n***\n\nPresent day."), [0, 1, 0]);
    }
}
