//! Several samples of a sentence's code to one: an attribute gets the value that most samples give it.

use crate::english::words;
use crate::reader::{Line, Reading, Reply};

/// A prompted model's probabilities say little, so a line that all samples wrote is this sure.
const SURE: f32 = 0.9;

/// A sample that failed votes against everything. If most did, so does the sentence.
pub(super) fn count(samples: Vec<Result<Vec<String>, String>>, function: Option<String>) -> Reply {
    let (all, written): (usize, Vec<&Vec<String>>) = (samples.len(), samples.iter().flatten().collect());
    if written.len() * 2 <= all {
        return Err(samples.iter().find_map(|sample| sample.clone().err()).unwrap_or_default());
    }
    let votes = |test: &dyn Fn(&String) -> bool| written.iter().filter(|sample| sample.iter().any(test)).count();
    let mut lines: Vec<Line> = Vec::new();
    for (index, sample) in written.iter().enumerate() {
        for code in sample.iter() {
            let is_settled = written[..index].iter().any(|earlier| earlier.iter().any(|other| agree(code, other)));
            let backers = votes(&|other| agree(code, other));
            if !is_settled && backers * 2 > all {
                lines.push(Line {
                    code: code.clone(),
                    called_for: SURE * backers as f32 / all as f32,
                    parts: Vec::new(),
                });
            }
        }
    }
    Ok(Reading { lines, hooks: Vec::new(), function })
}

/// The same attribute, and all the words of one value in the other: "grey hair" and "short grey hair".
fn agree(one: &str, other: &str) -> bool {
    let split = |line: &str| {
        let line = line.replace('\'', "\"").replace(", ", ",");
        let (target, value) = line.trim_end_matches(')').strip_suffix('"')?.rsplit_once('"')?;
        Some((target.to_owned(), words::stems(value), words::is_negated(value)))
    };
    let within = |part: &[String], whole: &[String]| !part.is_empty() && part.iter().all(|stem| whole.contains(stem));
    one == other
        || split(one).zip(split(other)).is_some_and(|(one, other)| {
            (one.0, one.2) == (other.0, other.2) && (within(&one.1, &other.1) || within(&other.1, &one.1))
        })
}

#[cfg(test)]
mod tests {
    use crate::reader::program;

    #[test]
    fn each_attribute_gets_the_value_of_the_majority() {
        let sample = |code: &str| Ok(code.lines().map(String::from).collect());
        let samples = vec![
            sample("w.age(\"Ann\", 9)\nw.hair(\"Ann\", \"red hair\")\nw.job(\"Ann\", \"cook\")"),
            sample("w.age(\"Ann\", 8)\nw.hair(\"Ann\", \"grey hair\")"),
            sample("w.age(\"Ann\", 8)\nw.hair(\"Ann\", \"short grey hair\")"),
        ];
        assert_eq!(program(&super::count(samples, None)), "w.age(\"Ann\", 8)\nw.hair(\"Ann\", \"grey hair\")\n");
        assert!(super::count(vec![sample(""), Err("cut".into()), Err("cut".into())], None).is_err());
    }
}
