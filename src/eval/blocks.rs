//! Pick&Place (Huang et al., 2022): restack blocks. A plan is judged by carrying it out, and must be as short as any.
//! The judge is a plain search that shares nothing with the solver.

use super::puzzles::{self, Manner, Puzzle};
use super::{Outcome, Trial, malformed, read};
use crate::Result;
use crate::english::phrases;
use std::collections::{BTreeMap, BTreeSet};

const GENERATED: usize = 40;
const COLOURS: [&str; 7] = ["red", "orange", "yellow", "green", "blue", "indigo", "violet"];
const TABLE: &str = "table";

/// What each block stands on.
type Stacks = BTreeMap<String, String>;

#[derive(serde::Deserialize, serde::Serialize)]
struct Problem {
    start: Stacks,
    goal: Stacks,
    bowls: BTreeSet<String>,
}

impl Problem {
    /// Only the top of a stack moves, or is put upon. A bowl holds a stack of two.
    fn moved(&self, stacks: &Stacks, block: &str, onto: &str) -> Option<Stacks> {
        let is_clear = |thing: &str| !stacks.values().any(|under| under == thing);
        let fills_a_bowl =
            stacks.get(onto).and_then(|under| stacks.get(under)).is_some_and(|foot| self.bowls.contains(foot));
        let has_room = onto == TABLE
            || ((stacks.contains_key(onto) || self.bowls.contains(onto)) && is_clear(onto) && !fills_a_bowl);
        let mut after = stacks.clone();
        (after.insert(block.into(), onto.into()).is_some() && is_clear(block) && block != onto && has_room)
            .then_some(after)
    }

    fn next(&self, stacks: &Stacks) -> Vec<Stacks> {
        let supports = || stacks.keys().chain(&self.bowls).map(String::as_str).chain([TABLE]);
        stacks.keys().flat_map(|block| supports().filter_map(|onto| self.moved(stacks, block, onto))).collect()
    }

    fn is_done(&self, stacks: &Stacks) -> bool {
        self.goal.iter().all(|(block, under)| stacks.get(block) == Some(under))
    }

    /// Breadth first.
    fn fewest_moves(&self) -> Option<usize> {
        let (mut seen, mut edge, mut moves) = (BTreeSet::from([self.start.clone()]), vec![self.start.clone()], 0);
        while !edge.iter().any(|stacks| self.is_done(stacks)) {
            edge =
                edge.iter().flat_map(|stacks| self.next(stacks)).filter(|stacks| seen.insert(stacks.clone())).collect();
            moves = Some(moves + 1).filter(|_| !edge.is_empty())?;
        }
        Some(moves)
    }

    fn puzzle(&self, group: String, start: &str, goal: &str) -> Puzzle {
        Puzzle {
            group,
            story: start.replace('\n', "\n\n"),
            question: format!("{} What is the shortest plan?", goal.trim().replace('\n', " ")),
            label: format!("{} moves", self.fewest_moves().unwrap_or_default()),
            note: serde_json::json!(self).to_string(),
            ..Puzzle::default()
        }
    }
}

fn moves(plan: &str) -> Vec<String> {
    let found =
        phrases!(r"(\w+ block) (?:onto|on top of|on|to|into) (?:the )?(table|\w+ (?:block|bowl))").captures_iter(plan);
    found.map(|one| format!("{} onto {}", &one[1], &one[2]).to_lowercase()).collect()
}

fn is_right(puzzle: &Puzzle, plan: &str) -> bool {
    let (Ok(problem), moves) = (serde_json::from_str::<Problem>(&puzzle.note), moves(plan)) else { return false };
    let step = |stacks: Stacks, one: &String| {
        one.split_once(" onto ").and_then(|(block, onto)| problem.moved(&stacks, block, onto))
    };
    moves.iter().try_fold(problem.start.clone(), step).is_some_and(|end| problem.is_done(&end))
        && puzzle.label == format!("{} moves", moves.len())
}

fn generated(random: &mut fastrand::Rng) -> Puzzle {
    let mut some = |counts: std::ops::RangeInclusive<usize>, form: &str| {
        let count = random.usize(counts);
        random.choose_multiple(COLOURS, count).into_iter().map(|colour| format!("{colour} {form}")).collect::<Vec<_>>()
    };
    let flat: Stacks = some(3..=5, "block").into_iter().map(|block| (block, TABLE.into())).collect();
    let mut problem =
        Problem { start: flat.clone(), goal: flat.clone(), bowls: some(2..=3, "bowl").into_iter().collect() };
    let mut shuffled =
        || (0..40).fold(flat.clone(), |stacks, _| random.choice(problem.next(&stacks)).unwrap_or(stacks));
    (problem.start, problem.goal) = (shuffled(), shuffled());
    let told = |stacks: &Stacks| {
        stacks.iter().map(|(block, under)| format!("The {block} is on the {under}.\n")).collect::<String>()
    };
    let empty = problem.bowls.iter().filter(|bowl| !problem.start.values().any(|under| under == *bowl));
    let start = told(&problem.start) + &empty.map(|bowl| format!("Nothing is on the {bowl}.\n")).collect::<String>();
    problem.puzzle("generated, with bowls".into(), &start, &told(&problem.goal))
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let (mut all, mut random) = (Vec::new(), fastrand::Rng::with_seed(trial.seed));
    if trial.has_no_data() {
        all.extend((0..GENERATED.max(trial.limit.unwrap_or(0).min(1000))).map(|_| generated(&mut random)));
    }
    for path in if trial.has_no_data() { Vec::new() } else { trial.files(".tsv")? } {
        let text = read(&path)?;
        for row in csv::ReaderBuilder::new().delimiter(b'\t').from_reader(text.as_bytes()).deserialize() {
            let row: BTreeMap<String, String> = row.map_err(|cause| malformed(&path, cause))?;
            let cell =
                |name: &str| row.get(name).ok_or_else(|| malformed(&path, format!("there is no column \"{name}\"")));
            let stacks = |facts: &str| {
                let found = phrases!(r#"on\("([^"]+)", *"?([\w ]+)"#).captures_iter(facts);
                found.map(|one| (one[1].to_owned(), one[2].to_owned())).collect()
            };
            let (start, goal) = (cell("init state")?, cell("goal state")?);
            let bowls = [start, goal]
                .into_iter()
                .flat_map(|text| phrases!(r"\w+ bowl").find_iter(text))
                .map(|bowl| bowl.as_str().into());
            let problem = Problem {
                start: stacks(cell("init state(ASP)")?),
                goal: stacks(cell("goal state(ASP)")?),
                bowls: bowls.collect(),
            };
            all.push(problem.puzzle(trial.group(&path), start, goal));
        }
    }
    let manner = Manner {
        spell: |_, parts| {
            let step = |(number, one): (usize, &String)| {
                format!("{number}. Move the {}.", one.replace(" onto ", " onto the "))
            };
            (1..).zip(parts.iter().filter(|one| *one != "nothing")).map(step).collect::<Vec<_>>().join("\n")
        },
        is_right,
        form: "The first sentences are the start, and the later ones the goal. Only a block with nothing on it can move. \
            Answer with lines such as: Move the red block onto the table.",
        parts: moves,
        most_tokens: 80,
    };
    puzzles::run(trial, all, &manner)
}
