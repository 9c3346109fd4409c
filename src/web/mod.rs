//! The report as a live page. It listens on loopback only, and every address starts with a secret
//! that only the page which it opened knows. A cookie would not do: other ports would be sent it.

mod actions;

use crate::desk::{Desk, Event};
use crate::project::job::Opener;
use crate::{Error, Result, hash};
use serde::Serialize;
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tiny_http::{Header, Method, Request, Response, Server};

const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// What the page asks for every second.
#[derive(Default, Serialize)]
struct Status {
    /// Rises whenever the page should be fetched again.
    revision: usize,
    /// Empty when no check is running.
    task: String,
    done: u64,
    all: u64,
    found: Vec<String>,
    error: String,
}

struct Site {
    desk: Arc<Desk>,
    status: Arc<Mutex<Status>>,
    host: String,
    secret: String,
}

/// A content type and a body.
type Content = (&'static str, Vec<u8>);

fn locked(status: &Mutex<Status>) -> MutexGuard<'_, Status> {
    status.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn serve(paths: Vec<PathBuf>, open: Opener, port: u16, opens_browser: bool) -> Result<()> {
    let cannot = |cause: &dyn std::fmt::Display| Error::Input(format!("The page cannot be served: {cause}."));
    let server = Server::http(("127.0.0.1", port)).map_err(|cause| cannot(&cause))?;
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(|cause| cannot(&cause))?;
    let status = Arc::new(Mutex::new(Status::default()));
    let told = status.clone();
    let desk = Desk::start(open, move |event| locked(&told).note(event));
    if !paths.is_empty() {
        desk.ask(PathBuf::new(), paths);
    }
    let site = Arc::new(Site {
        desk,
        status,
        host: server.server_addr().to_string(),
        secret: hash::sha256(&random)[..32].into(),
    });
    let address = format!("http://{}/{}/", site.host, site.secret);
    println!("{address}");
    eprintln!("The report is at the address above, until you press Ctrl+C. It is private: do not share it.");

    // Other users can read a program's arguments, so the browser is given a private file that leads on.
    let mut door = tempfile::Builder::new().suffix(".html").tempfile().map_err(|cause| cannot(&cause))?;
    write!(door, r#"<meta http-equiv="refresh" content="0; url={address}">"#).map_err(|cause| cannot(&cause))?;
    if opens_browser && open::that_detached(door.path()).is_err() {
        eprintln!("No browser could be started; open the address yourself.");
    }
    for request in server.incoming_requests() {
        let site = site.clone();
        // A slow upload must not hold up the rest.
        let _ = std::thread::Builder::new().spawn(move || site.answer(request));
    }
    Ok(())
}

impl Status {
    fn note(&mut self, event: Event) {
        match event {
            Event::Began => *self = Self { revision: self.revision, task: "Getting ready".into(), ..Self::default() },
            Event::Step(task, done, all) => (self.task, self.done, self.all) = (task.into(), done, all),
            Event::Found(finding) => self.found.push(finding.message.clone()),
            Event::Ended(_, outcome) => {
                let error =
                    outcome.and_then(|outcome| outcome.as_ref().err()).map(ToString::to_string).unwrap_or_default();
                *self = Self { revision: self.revision + usize::from(outcome.is_some()), error, ..Self::default() };
            }
        }
    }
}

impl Site {
    fn answer(&self, mut request: Request) {
        let text = |status: u16, message: String| (status, ("text/plain; charset=utf-8", message.into_bytes()));
        let (status, (kind, body)) = match self.route_of(&request) {
            None => text(403, "This is not the address that storyworld opened.".into()),
            Some(route) => match (request.method().clone(), route.split_once('?').unwrap_or((&route, ""))) {
                (Method::Get, (name, _)) => self.get(name),
                (Method::Post, (name, query)) => self.post(name, query, request.as_reader()),
                _ => Ok(None),
            }
            .map_or_else(
                |cause| text(400, cause.to_string()),
                |found| found.map_or_else(|| text(404, "There is no such page.".into()), |found| (200, found)),
            ),
        };
        let headers = [
            ("Content-Type", kind),
            ("Content-Security-Policy", POLICY),
            ("Cache-Control", "no-store"),
            ("Referrer-Policy", "same-origin"),
            ("X-Content-Type-Options", "nosniff"),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok()).collect();
        // tiny_http would make room for all of an unread body at once, however long it claims to be.
        if status != 200 && request.body_length().is_some_and(|length| length > actions::MOST_BYTES) {
            return std::mem::forget(request);
        }
        let length = Some(body.len());
        let _ = request.respond(Response::new(status.into(), headers, Cursor::new(body), length, None));
    }

    /// What follows the secret, if the request is the page's own. The host is checked against DNS rebinding.
    fn route_of(&self, request: &Request) -> Option<String> {
        let header = |name: &'static str| {
            request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
        };
        let (secret, route) = request.url().strip_prefix('/')?.split_once('/')?;
        let is_own = header("Host")? == self.host
            && header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(&self.host));
        // Hashes are compared, so that the time taken tells nothing.
        (is_own && hash::sha256(secret.as_bytes()) == hash::sha256(self.secret.as_bytes())).then(|| route.to_owned())
    }
}
