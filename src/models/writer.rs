//! Has an embedded model continue many prompts side by side.
//!
//! Each prompt has a lane, which keeps its tokens for the next. A prompt is read only from where it
//! leaves the lane most like it, so examples that all prompts share are read once.

use super::llama::{Decoder, LanguageModel, Step, Token};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};

/// The tokens that all lanes may hold together.
pub(crate) const ROOM: usize = 6144;
pub(crate) const LANES: usize = 48;
/// The whole vocabulary is searched only if a rule refuses all of this many likeliest tokens.
const LIKELIEST: usize = 64;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Sampling {
    /// 0 always takes the likeliest token.
    pub temperature: f64,
    pub top_p: f64,
    pub seed: u64,
}

/// What a rule makes of the text so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Next {
    Go,
    Stop,
    Refuse,
}

pub(crate) struct Request<'a> {
    pub lane: usize,
    pub prompt: Vec<Token>,
    pub most_tokens: usize,
    pub sampling: Sampling,
    /// The model's end token is shown to it as a blank line.
    pub rule: Box<dyn Fn(&[u8]) -> Next + 'a>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Written {
    pub text: String,
    /// It reached its limit before its end.
    pub is_cut: bool,
}

pub(crate) struct Writer<'a> {
    model: &'a LanguageModel,
    decoder: Decoder<'a>,
    pieces: Vec<Vec<u8>>,
    lanes: Vec<Vec<Token>>,
}

fn shared(one: &[Token], other: &[Token]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a LanguageModel) -> Result<Self> {
        Ok(Self { model, decoder: model.decoder(ROOM, model.models.threads)?, pieces: model.pieces(), lanes: vec![Vec::new(); LANES] })
    }

    /// Requests that do not fit together are tried one at a time.
    pub fn write(&mut self, requests: &[Request]) -> Vec<Result<Written>> {
        match self.together(requests) {
            Ok(all) => all.into_iter().map(Ok).collect(),
            Err(cause) => {
                self.decoder.clear();
                self.lanes.iter_mut().for_each(Vec::clear);
                match requests {
                    [_] => vec![Err(cause)],
                    _ => requests.chunks(1).flat_map(|one| self.write(one)).collect(),
                }
            }
        }
    }

    /// The model's logits for the token after `prompt`.
    pub fn logits(&mut self, prompt: &[Token]) -> Result<&[f32]> {
        let request = Request { prompt: prompt.to_vec(), ..Request::free(0, Vec::new(), 1, Sampling::GREEDY) };
        self.read_prompts(&[request])?;
        let last = self.step(0, prompt[prompt.len() - 1], true);
        self.decoder.feed(&[last])?;
        Ok(self.decoder.logits(0))
    }

    fn together(&mut self, requests: &[Request]) -> Result<Vec<Written>> {
        self.read_prompts(requests)?;
        let mut texts: Vec<Vec<u8>> = vec![Vec::new(); requests.len()];
        let mut cut = vec![false; requests.len()];
        let mut randoms: Vec<_> = requests.iter().map(|one| fastrand::Rng::with_seed(one.sampling.seed)).collect();
        let mut live: Vec<(usize, Token)> = requests.iter().map(|one| one.prompt[one.prompt.len() - 1]).enumerate().collect();
        for count in 1.. {
            if live.is_empty() {
                break;
            }
            let steps: Vec<Step> = live.iter().map(|&(at, token)| self.step(requests[at].lane, token, true)).collect();
            self.decoder.feed(&steps)?;
            let mut next = Vec::new();
            for (row, &(at, _)) in live.iter().enumerate() {
                let (token, verdict) = self.choose(row, &requests[at], &texts[at], &mut randoms[at])?;
                texts[at].extend(&self.pieces[token]);
                cut[at] = verdict == Next::Go && count == requests[at].most_tokens;
                next.extend((verdict == Next::Go && !cut[at]).then_some((at, token)));
            }
            live = next;
        }
        let written = |(text, is_cut): (Vec<u8>, bool)| Written { text: String::from_utf8_lossy(&text).into(), is_cut };
        Ok(texts.into_iter().zip(cut).map(written).collect())
    }

    /// Brings each lane to all but the last token of its prompt, and empties the others.
    fn read_prompts(&mut self, requests: &[Request]) -> Result<()> {
        let mut pending: Vec<Step> = Vec::new();
        let mut wanted = Vec::new();
        for Request { lane, prompt, most_tokens, .. } in requests {
            if prompt.len() + most_tokens > ROOM.min(self.model.longest_text()) {
                return Err(Error::Model("The passage is too long for the model.".into()));
            }
            let prompt = &prompt[..prompt.len() - 1];
            let mut kept = shared(&self.lanes[*lane], prompt);
            let (more, donor) = (0..LANES).map(|at| (shared(&self.lanes[at], prompt), at)).max().unwrap_or_default();
            // A few tokens are not worth a smaller batch.
            if more > kept + 8 {
                if pending.iter().any(|step| step.sequence == donor && step.position < more) {
                    self.free_lanes(requests, donor)?;
                    self.decoder.feed(&std::mem::take(&mut pending))?;
                }
                self.decoder.forget(*lane, 0)?;
                self.decoder.branch(donor, *lane, more)?;
                kept = more;
            }
            self.decoder.forget(*lane, kept)?;
            self.lanes[*lane] = prompt[..kept].to_vec();
            pending.extend(prompt[kept..].iter().map(|&token| self.step(*lane, token, false)));
            wanted.push(*lane);
        }
        self.free_lanes(requests, wanted[0])?;
        if pending.is_empty() { Ok(()) } else { self.decoder.feed(&pending) }
    }

    fn free_lanes(&mut self, requests: &[Request], spared: usize) -> Result<()> {
        for lane in (0..LANES).filter(|&lane| lane != spared && requests.iter().all(|one| one.lane != lane)) {
            if !std::mem::take(&mut self.lanes[lane]).is_empty() {
                self.decoder.forget(lane, 0)?;
            }
        }
        Ok(())
    }

    fn step(&mut self, lane: usize, token: Token, wants_logits: bool) -> Step {
        self.lanes[lane].push(token);
        Step { token, position: self.lanes[lane].len() - 1, sequence: lane, wants_logits }
    }

    fn choose(&self, row: usize, request: &Request, text: &[u8], random: &mut fastrand::Rng) -> Result<(Token, Next)> {
        let logits = self.decoder.logits(row);
        let judged = |&token: &Token| {
            let verdict = match &self.pieces[token][..] {
                _ if self.model.is_end(token) && (request.rule)(&[text, b"\n\n"].concat()) != Next::Refuse => Next::Stop,
                [] => Next::Refuse,
                piece => (request.rule)(&[text, piece].concat()),
            };
            (verdict != Next::Refuse).then_some((token, verdict))
        };
        let by_logit = |a: &Token, b: &Token| logits[*b].total_cmp(&logits[*a]);
        let mut ranked: Vec<Token> = (0..logits.len()).collect();
        let (likeliest, ..) = ranked.select_nth_unstable_by(LIKELIEST, by_logit);
        likeliest.sort_unstable_by(by_logit);
        let mut allowed: Vec<(Token, Next)> = likeliest.iter().filter_map(judged).collect();
        if allowed.is_empty() {
            ranked.sort_unstable_by(by_logit);
            allowed.extend(ranked.iter().find_map(judged));
        }
        let index = request.sampling.draw(&allowed.iter().map(|(token, _)| logits[*token]).collect::<Vec<_>>(), random);
        allowed.get(index).copied().ok_or_else(|| Error::Model("The model had no token that the schema allows.".into()))
    }
}

impl Request<'_> {
    /// The model writes as it likes.
    pub fn free(lane: usize, prompt: Vec<Token>, most_tokens: usize, sampling: Sampling) -> Self {
        Self { lane, prompt, most_tokens, sampling, rule: Box::new(|_| Next::Go) }
    }
}

impl Sampling {
    pub const GREEDY: Self = Self { temperature: 0.0, top_p: 1.0, seed: 0 };

    /// The same settings, with a seed of their own for one sample of one text.
    pub fn of(self, text: &str, sample: usize) -> Self {
        let hash = crate::hash::of_parts([text, &format!("{} {sample}", self.seed)]);
        // Servers take 31 bits.
        Self { seed: u64::from_str_radix(&hash[..8], 16).unwrap_or_default() / 2, ..self }
    }

    /// An index into `logits`, which come the highest first.
    fn draw(self, logits: &[f32], random: &mut fastrand::Rng) -> usize {
        if self.temperature == 0.0 || logits.is_empty() {
            return 0;
        }
        let mut total = 0.0;
        let running = |logit: &f32| {
            total += (f64::from(logit - logits[0]) / self.temperature).exp();
            total
        };
        let totals: Vec<f64> = logits.iter().map(running).collect();
        let last = totals.partition_point(|sum| *sum < self.top_p * total).min(totals.len() - 1);
        let mark = random.f64() * totals[last];
        totals.partition_point(|sum| *sum < mark)
    }
}

#[cfg(test)]
mod tests {
    use super::Sampling;

    #[test]
    fn top_p_cuts_the_tail_and_temperature_spreads_the_rest() {
        let counts = |temperature: f64, top_p: f64| {
            let (sampling, mut random) = (Sampling { temperature, top_p, seed: 0 }, fastrand::Rng::with_seed(1));
            let mut counts = [0; 3];
            (0..2000).for_each(|_| counts[sampling.draw(&[0.6_f32, 0.3, 0.1].map(f32::ln), &mut random)] += 1);
            counts.map(|count| (f64::from(count) / 200.0).round() as u8)
        };
        assert_eq!([counts(0.0, 1.0), counts(1.0, 1.0), counts(1.0, 0.8)], [[10, 0, 0], [6, 3, 1], [7, 3, 0]]);
    }
}
