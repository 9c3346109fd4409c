//! JSON-RPC 2.0 on standard input and output, for `lsp` and `mcp`. A message that is malformed or
//! too large gets an error, and the next one is read.

use serde_json::{Value, json};
use std::io::{BufRead, Read, Write};

/// Room for the largest story, escaped.
const MOST_BYTES: u64 = 64_000_000;

#[derive(Clone, Copy)]
pub(crate) enum Framing {
    /// MCP: a message to a line.
    Lines,
    /// LSP: a `Content-Length` header before each.
    Headers,
}

pub(crate) struct Message {
    /// A notification has none.
    pub id: Option<Value>,
    pub method: String,
    pub parameters: Value,
}

pub(crate) enum Failure {
    NoSuchMethod,
    BadParameters(String),
    NotReady,
}

pub(crate) type Reply = Result<Value, Failure>;

impl From<serde_json::Error> for Failure {
    fn from(cause: serde_json::Error) -> Self {
        Self::BadParameters(cause.to_string())
    }
}

impl Framing {
    /// Hands each request and notification to `handle`, until the input ends or it gives `None`.
    pub fn serve(self, mut handle: impl FnMut(&str, &Value) -> Option<Reply>) {
        for Message { id, method, parameters } in self.messages() {
            let Some(reply) = handle(&method, &parameters) else { return };
            self.reply(id, reply);
        }
    }

    /// The requests and notifications, until the input ends.
    pub fn messages(self) -> impl Iterator<Item = Message> {
        let mut input = std::io::stdin().lock();
        std::iter::from_fn(move || self.read(&mut input)).filter_map(move |bytes| {
            let Ok(message) = serde_json::from_slice::<Value>(&bytes) else {
                self.refuse(&Value::Null, -32700, "The message is not JSON, or is past the limit of 64 MB.");
                return None;
            };
            let Some(method) = message["method"].as_str() else {
                // The client's answers to our own requests are of no use.
                if message.get("result").or(message.get("error")).is_none() {
                    self.refuse(&message["id"], -32600, "The message has no method.");
                }
                return None;
            };
            Some(Message {
                id: message.get("id").cloned(),
                method: method.into(),
                parameters: message["params"].clone(),
            })
        })
    }

    pub fn reply(self, id: Option<Value>, reply: Reply) {
        let Some(id) = id else { return };
        match reply {
            Ok(result) => self.send(json!({ "id": id, "result": result })),
            Err(Failure::NoSuchMethod) => self.refuse(&id, -32601, "There is no such method."),
            Err(Failure::BadParameters(cause)) => self.refuse(&id, -32602, &cause),
            Err(Failure::NotReady) => self.refuse(&id, -32002, "The server has not been initialized."),
        }
    }

    fn refuse(self, id: &Value, code: i32, message: &str) {
        self.send(json!({ "id": id, "error": { "code": code, "message": message } }));
    }

    pub fn notify(self, method: &str, parameters: Value) {
        self.send(json!({ "method": method, "params": parameters }));
    }

    pub fn send(self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let (text, mut out) = (message.to_string(), std::io::stdout().lock());
        // A client that has gone also closes our input, which ends the loop.
        let _ = match self {
            Self::Lines => writeln!(out, "{text}"),
            Self::Headers => write!(out, "Content-Length: {}\r\n\r\n{text}", text.len()),
        }
        .and_then(|()| out.flush());
    }

    fn read(self, input: &mut impl BufRead) -> Option<Vec<u8>> {
        let mut length = None;
        loop {
            let mut line = Vec::new();
            (input.by_ref().take(MOST_BYTES).read_until(b'\n', &mut line).ok()? > 0).then_some(())?;
            // An LSP body that was too long to read runs into the next header, and is dropped piece by piece.
            if line.len() as u64 == MOST_BYTES && matches!(self, Self::Lines) {
                return input.skip_until(b'\n').ok().map(|_| Vec::new());
            }
            match (self, line.trim_ascii().is_empty()) {
                (Self::Lines, true) => {}
                (Self::Lines, false) => return Some(line),
                (Self::Headers, true) => break,
                // What is left of a message with a wrong length runs into the next header.
                (Self::Headers, false) => {
                    let header = String::from_utf8_lossy(&line).to_lowercase();
                    length = header
                        .rsplit_once("content-length:")
                        .and_then(|(_, number)| number.trim().parse().ok())
                        .or(length);
                }
            }
        }
        let mut body = Vec::new();
        input.take(length.filter(|&length| length <= MOST_BYTES).unwrap_or(0)).read_to_end(&mut body).ok().map(|_| body)
    }
}
