//! A server that speaks OpenAI's chat completions. Text goes to the address that the user named and
//! nowhere else, so redirects are not followed.

use super::writer::{Sampling, Written};
use crate::error::OrModelError;
use crate::workers::Done;
use crate::{Error, Result};
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::{StatusCode, Url};
use serde_json::{Value, json};
use std::io::Read;
use std::time::Duration;

pub(crate) const KEY_VARIABLE: &str = "STORYWORLD_API_KEY";
const TRIES: u32 = 5;
/// A server that is not there, or that stalls, gets fewer.
const TRIES_WITHOUT_ANSWER: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MOST_BYTES: u64 = 8 << 20;
const THINKING: usize = 4000;
/// No tokeniser packs a prompt so tightly, so a server that counts fewer tokens has dropped some.
const MOST_BYTES_A_TOKEN: u64 = 8;

pub(crate) struct Endpoint {
    client: Client,
    base: Url,
    key: Option<String>,
    timeout: Duration,
    at_once: usize,
}

/// A reply, or why this one request has none though the server works.
pub(crate) type Outcome<T> = std::result::Result<T, String>;

impl Endpoint {
    /// `url` may be the server alone, its `/v1`, or the whole route.
    pub fn new(url: &str, timeout: Duration, at_once: usize) -> Result<Self> {
        let mut base = Url::parse(url)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .ok_or_else(|| Error::Input("The endpoint must be an address such as http://localhost:8080/v1.".into()))?;
        let path = base.path().trim_end_matches('/').trim_end_matches("/completions").trim_end_matches("/chat");
        base.set_path(&if path.is_empty() { "/v1".into() } else { path.to_owned() });
        let mut builder = Client::builder().redirect(reqwest::redirect::Policy::none());
        let host = base.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback()) {
            builder = builder.no_proxy();
        }
        let client = builder.connect_timeout(Duration::from_secs(10)).build().or_could_not("set up the endpoint")?;
        let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        Ok(Self { client, base, key, timeout, at_once })
    }

    /// Without a password or a query, which may hold a key.
    pub fn address(&self) -> String {
        format!("{}{}", self.base.origin().ascii_serialization(), self.base.path())
    }

    /// The model of a server that has just one.
    pub fn only_model(&self) -> Result<String> {
        let listed = self.send(|| self.client.get(self.route("models")))?.unwrap_or_default();
        let names: Vec<&str> =
            listed["data"].as_array().into_iter().flatten().filter_map(|one| one["id"].as_str()).collect();
        match names[..] {
            [only] => Ok(only.to_owned()),
            _ => Err(self.failure(&format!("lists {} models, so name one with --model", names.len()))),
        }
    }

    /// `turns` are roles and their texts.
    pub fn chat(
        &self,
        model: &str,
        turns: &[(&str, &str)],
        most_tokens: usize,
        sampling: Sampling,
    ) -> Result<Outcome<Written>> {
        let messages: Vec<Value> = turns.iter().map(|(role, text)| json!({ "role": role, "content": text })).collect();
        let Sampling { temperature, top_p, seed } = sampling;
        let mut body = json!({ "model": model, "messages": messages, "max_tokens": most_tokens, "temperature": temperature, "seed": seed });
        // Some servers refuse it beside a temperature.
        if temperature > 0.0 {
            body["top_p"] = top_p.into();
        }
        let post = |body: &Value| self.send(|| self.client.post(self.route("chat/completions")).json(body));
        let reply = match post(&body) {
            // OpenAI's reasoning models know the limit by this name only, and take no temperature.
            Err(cause) if cause.to_string().contains("max_completion_tokens") => post(
                &json!({ "model": model, "messages": messages, "max_completion_tokens": most_tokens + THINKING, "seed": seed }),
            ),
            reply => reply,
        };
        let reply = match reply? {
            Ok(reply) => reply,
            Err(cause) => return Ok(Err(cause)),
        };
        let choice = reply["choices"]
            .get(0)
            .ok_or_else(|| self.failure("did not answer as an OpenAI-compatible server does"))?;
        let bytes = turns.iter().map(|(_, text)| text.len() as u64).sum::<u64>();
        if reply["usage"]["prompt_tokens"].as_u64().is_some_and(|count| count > 0 && count < bytes / MOST_BYTES_A_TOKEN)
        {
            return Err(self.failure("read only part of the prompt; give its model a longer context"));
        }
        let is_cut = ["length", "content_filter"].iter().any(|reason| choice["finish_reason"] == *reason);
        let written = |text: &str| Written { text: self.without_key(text), is_cut };
        Ok(choice["message"]["content"].as_str().map(written).ok_or_else(|| "the server's reply held no text".into()))
    }

    /// With several requests under way at once.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync,
        done: Done<R>,
    ) -> Result<()> {
        crate::workers::each(items, self.at_once, || Ok(()), |(), item| work(item), done)
    }

    fn route(&self, name: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{name}", self.base.path()));
        url
    }

    fn send(&self, request: impl Fn() -> RequestBuilder) -> Result<Outcome<Value>> {
        for attempt in 1.. {
            let mut pause = FIRST_PAUSE * 2_u32.pow(attempt - 1);
            let request = self.key.iter().fold(request().timeout(self.timeout), RequestBuilder::bearer_auth);
            let stalled = format!("did not answer within {} s (see --timeout)", self.timeout.as_secs());
            let (problem, tries) = match request.send() {
                Err(cause) if cause.is_builder() => (format!("cannot be sent the key in {KEY_VARIABLE}"), 1),
                Err(cause) if cause.is_connect() => {
                    ("cannot be reached; is the server running".into(), TRIES_WITHOUT_ANSWER)
                }
                Err(cause) if cause.is_timeout() => (stalled, TRIES_WITHOUT_ANSWER),
                Err(_) => ("broke off the connection".into(), TRIES),
                Ok(response) => {
                    let asked = response.headers().get("retry-after").and_then(|wait| wait.to_str().ok()?.parse().ok());
                    pause = asked.map_or(pause, Duration::from_secs);
                    let (status, mut body) = (response.status(), Vec::new());
                    let is_whole = response.take(MOST_BYTES).read_to_end(&mut body).is_ok();
                    match serde_json::from_slice::<Value>(&body) {
                        // A gateway that has begun its reply can only put the error in it.
                        Ok(reply) if status.is_success() && reply["error"].is_object() => {
                            self.refusal(StatusCode::BAD_GATEWAY, &reply).unwrap_or_default()
                        }
                        Ok(reply) if status.is_success() => return Ok(Ok(reply)),
                        _ if status.is_success() && is_whole => ("sent a reply that is not JSON".into(), TRIES),
                        _ if status.is_success() => ("broke off its reply, or stalled".into(), TRIES_WITHOUT_ANSWER),
                        reply => match self.refusal(status, &reply.unwrap_or_default()) {
                            Some(refusal) => refusal,
                            None => return Ok(Err("the passage is too long for the server's model".into())),
                        },
                    }
                }
            };
            if attempt >= tries || pause > LONGEST_PAUSE {
                return Err(self.failure(&problem));
            }
            std::thread::sleep(pause);
        }
        unreachable!("the tries run out")
    }

    /// What went wrong and how often to try; `None` if the request was only too long.
    fn refusal(&self, status: StatusCode, reply: &Value) -> Option<(String, u32)> {
        let said = [&reply["error"]["message"], &reply["error"], &reply["message"]].into_iter().find_map(Value::as_str);
        let said: String =
            self.without_key(said.unwrap_or_default()).replace(char::is_control, " ").chars().take(200).collect();
        let reason = if said.is_empty() { String::new() } else { format!(" ({})", said.trim_end_matches('.')) };
        Some(match status.as_u16() {
            413 => return None,
            400 if said.contains("context") => return None,
            401 | 403 => (format!("answered {status}; set {KEY_VARIABLE} to a key that it accepts"), 1),
            408 | 429 | 500.. => (format!("keeps answering {status}{reason}"), TRIES),
            _ => (format!("answered {status}{reason}"), 1),
        })
    }

    fn without_key(&self, text: &str) -> String {
        // A server without keys is often given a short dummy, which may be a word of the story.
        self.key.iter().filter(|key| key.len() >= 8).fold(text.to_owned(), |text, key| text.replace(key, "[key]"))
    }

    fn failure(&self, problem: &str) -> Error {
        let mark = if problem.ends_with("running") { '?' } else { '.' };
        Error::Model(format!("The endpoint {} {problem}{mark}", self.address()))
    }
}
