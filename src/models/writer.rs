//! Has an embedded model continue many prompts side by side.
//!
//! Each prompt has a lane, which keeps its tokens for the next. A prompt is read only from where it
//! leaves the lane most like it, so examples that all prompts share are read once.

use super::llama::{Decoder, LanguageModel, Step, Token};
use crate::workers::Done;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};

/// The tokens that all lanes may hold together.
pub(crate) const ROOM: usize = 6144;
pub(crate) const LANES: usize = 48;
/// The whole vocabulary is searched only if a rule refuses all of this many likeliest tokens.
const LIKELIEST: usize = 64;
/// So many tokens are read again, since sharing them is not worth a smaller batch.
const FEW: usize = 8;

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

type Rule<'a> = Box<dyn Fn(&[u8]) -> Next + 'a>;

pub(crate) struct Request<'a> {
    pub lane: usize,
    pub prompt: Vec<Token>,
    pub most_tokens: usize,
    pub sampling: Sampling,
    /// The model's end token is shown to it as a blank line.
    pub rule: Rule<'a>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Written {
    pub text: String,
    /// It reached its limit before its end.
    pub is_cut: bool,
}

/// A request that is being answered.
struct Live<'a> {
    request: Request<'a>,
    text: Vec<u8>,
    tokens: usize,
    random: fastrand::Rng,
}

pub(crate) struct Writer<'a> {
    model: &'a LanguageModel,
    decoder: Decoder<'a>,
    pieces: Vec<Vec<u8>>,
    lanes: Vec<Vec<Token>>,
    /// Tokens that are in `lanes`, and that the model has yet to see.
    pending: Vec<Step>,
    waiting: Vec<Request<'a>>,
    live: Vec<Live<'a>>,
}

fn shared(one: &[Token], other: &[Token]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a LanguageModel) -> Result<Self> {
        let (decoder, lanes) = (model.decoder(ROOM, model.models.threads)?, vec![Vec::new(); LANES]);
        Ok(Self {
            model,
            decoder,
            pieces: model.pieces(),
            lanes,
            pending: Vec::new(),
            waiting: Vec::new(),
            live: Vec::new(),
        })
    }

    /// Its lane must not be in use.
    pub fn start(&mut self, request: Request<'a>) {
        self.waiting.push(request);
    }

    /// A continuation of each prompt, with as many under way as there is room for.
    pub fn write_all(
        &mut self,
        prompts: &[Vec<Token>],
        (most_tokens, sampling): (usize, Sampling),
        rule: &'a dyn Fn(&[u8]) -> Next,
        done: Done<Result<Written>>,
    ) -> Result<()> {
        let longest = prompts.iter().map(Vec::len).max().unwrap_or(0) + most_tokens;
        // What all the prompts open with takes room only once.
        let common = prompts.windows(2).map(|pair| shared(&pair[0], &pair[1])).min().unwrap_or(0).saturating_sub(FEW);
        let mut free: Vec<usize> =
            (0..(ROOM.saturating_sub(common) / (longest - common).max(1)).clamp(1, LANES)).collect();
        let (mut waiting, mut in_lane) = (prompts.iter().cloned().enumerate(), [0; LANES]);
        while !free.is_empty() {
            for (lane, (index, prompt)) in free.drain(..).zip(&mut waiting) {
                self.start(Request { lane, prompt, most_tokens, sampling, rule: Box::new(rule) });
                in_lane[lane] = index;
            }
            for (lane, written) in self.finished() {
                done(in_lane[lane], written)?;
                free.push(lane);
            }
        }
        Ok(())
    }

    /// Frees the room that a lane takes beyond its first tokens.
    pub fn cut_back(&mut self, lane: usize, length: usize) -> Result<()> {
        self.lanes[lane].truncate(length);
        self.decoder.forget(lane, length)
    }

    /// Writes until some requests are done, and gives their lanes and texts; none if there are none left.
    pub fn finished(&mut self) -> Vec<(usize, Result<Written>)> {
        let cause = match self.advance() {
            Ok(done) => return done.into_iter().map(|(lane, written)| (lane, Ok(written))).collect(),
            Err(cause) => cause,
        };
        self.decoder.clear();
        self.pending.clear();
        self.lanes.iter_mut().for_each(Vec::clear);
        let requests: Vec<Request> =
            self.live.drain(..).map(|live| live.request).chain(self.waiting.drain(..)).collect();
        if let [only] = &requests[..] {
            return vec![(only.lane, Err(cause))];
        }
        // Those that do not fit together may fit one at a time.
        let alone = |request: Request<'a>| {
            self.start(request);
            self.finished()
        };
        requests.into_iter().flat_map(alone).collect()
    }

    /// The model's logits for the token after `prompt`.
    pub fn logits(&mut self, prompt: &[Token]) -> Result<&[f32]> {
        self.take_prompt(0, prompt, 1)?;
        let steps = std::mem::take(&mut self.pending);
        self.decoder.feed(&steps)?;
        Ok(self.decoder.logits(steps.len() - 1))
    }

    fn advance(&mut self) -> Result<Vec<(usize, Written)>> {
        for index in 0..self.waiting.len() {
            let Request { lane, prompt, most_tokens, .. } = &self.waiting[index];
            self.take_prompt(*lane, &prompt.clone(), *most_tokens)?;
        }
        let live = |request: Request<'a>| Live {
            random: fastrand::Rng::with_seed(request.sampling.seed),
            request,
            text: Vec::new(),
            tokens: 0,
        };
        self.live.extend(self.waiting.drain(..).map(live));
        let mut done = Vec::new();
        while done.is_empty() && !self.live.is_empty() {
            let steps = std::mem::take(&mut self.pending);
            self.decoder.feed(&steps)?;
            let mut chosen = Vec::new();
            for Live { request, text, random, .. } in &mut self.live {
                let row = steps.iter().rposition(|step| step.sequence == request.lane).unwrap_or_default();
                chosen.push(choose(self.model, &self.pieces, self.decoder.logits(row), request, text, random)?);
            }
            for (mut live, (token, verdict)) in std::mem::take(&mut self.live).into_iter().zip(chosen) {
                live.text.extend(&self.pieces[token]);
                live.tokens += 1;
                if verdict == Next::Go && live.tokens < live.request.most_tokens {
                    self.push(live.request.lane, token, true);
                    self.live.push(live);
                } else {
                    let text = String::from_utf8_lossy(&live.text).into();
                    done.push((live.request.lane, Written { text, is_cut: verdict == Next::Go }));
                }
            }
        }
        Ok(done)
    }

    fn take_prompt(&mut self, lane: usize, prompt: &[Token], most_tokens: usize) -> Result<()> {
        let too_long = || Error::Model("The passage is too long for the model.".into());
        let fits = prompt.len() + most_tokens <= ROOM.min(self.model.longest_text());
        let (&last, prompt) = prompt.split_last().filter(|_| fits).ok_or_else(too_long)?;
        let mut kept = shared(&self.lanes[lane], prompt);
        let (more, donor) = (0..LANES).map(|at| (shared(&self.lanes[at], prompt), at)).max().unwrap_or_default();
        if more > kept + FEW {
            let unseen: Vec<Step> =
                self.pending.extract_if(.., |step| step.sequence == donor && !step.wants_logits).collect();
            if !unseen.is_empty() {
                self.decoder.feed(&unseen)?;
            }
            kept =
                more.min(self.lanes[donor].len() - usize::from(self.pending.iter().any(|step| step.sequence == donor)));
            self.decoder.forget(lane, 0)?;
            self.decoder.branch(donor, lane, kept)?;
        }
        self.decoder.forget(lane, kept)?;
        self.lanes[lane] = prompt[..kept].to_vec();
        prompt[kept..].iter().for_each(|&token| self.push(lane, token, false));
        self.push(lane, last, true);
        Ok(())
    }

    fn push(&mut self, lane: usize, token: Token, wants_logits: bool) {
        self.pending.push(Step { token, position: self.lanes[lane].len(), sequence: lane, wants_logits });
        self.lanes[lane].push(token);
    }
}

fn choose(
    model: &LanguageModel,
    pieces: &[Vec<u8>],
    logits: &[f32],
    request: &Request,
    text: &[u8],
    random: &mut fastrand::Rng,
) -> Result<(Token, Next)> {
    let judged = |&token: &Token| {
        let verdict = match &pieces[token][..] {
            _ if model.is_end(token) && (request.rule)(&[text, b"\n\n"].concat()) != Next::Refuse => Next::Stop,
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
