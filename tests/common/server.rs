//! A mock of an OpenAI-compatible server.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub const KEY: &str = "a-key-for-this-test-only";

/// The head and the body of each request so far.
type Requests = Arc<Mutex<Vec<(String, Value)>>>;

/// `reply` gets the number of the request and its last message, and gives a status line and a body.
pub fn serve(reply: impl Fn(usize, &str) -> (&'static str, String) + Send + Sync + 'static) -> (String, Requests) {
    let (listener, requests, reply) = (TcpListener::bind("127.0.0.1:0").unwrap(), Requests::default(), Arc::new(reply));
    let served = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut stream, requests, reply) = (BufReader::new(stream.unwrap()), requests.clone(), reply.clone());
            std::thread::spawn(move || {
                let head: Vec<String> =
                    (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                let length = head
                    .iter()
                    .find_map(|line| line.strip_prefix("content-length: "))
                    .map_or(0, |n| n.parse().unwrap());
                let request: Value = serde_json::from_reader((&mut stream).take(length)).unwrap_or_default();
                let last =
                    request["messages"].as_array().and_then(|all| all.last()?["content"].as_str()).unwrap_or_default();
                let number = requests.lock().unwrap().len();
                requests.lock().unwrap().push((head.join("\n"), request.clone()));
                let (status, body) = reply(number, last);
                let _ = write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                    body.len()
                );
            });
        }
    });
    served
}

pub fn said(text: &str, finish: &str) -> (&'static str, String) {
    ("200 OK", json!({ "choices": [{ "message": { "content": text }, "finish_reason": finish }] }).to_string())
}
