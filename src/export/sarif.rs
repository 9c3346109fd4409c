//! SARIF 2.1.0, for a manuscript that is kept in git.

use crate::formats::Format;
use crate::{Finding, Passage, Report, checks};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::path::Path;

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn of(report: &Report) -> Value {
    let rule = |check: &checks::Check| {
        let summary = check.explanation.lines().next();
        json!({ "id": check.name, "shortDescription": { "text": summary }, "fullDescription": { "text": check.explanation } })
    };
    let unread = report.coverage.unread.iter().map(|unread| {
        json!({ "level": "error", "message": message(&format!("Not read: {}.", unread.reason)), "locations": [location(&unread.passage)] })
    });
    json!({
        "version": "2.1.0",
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "runs": [{
            "tool": { "driver": { "name": "storyworld", "version": report.run.storyworld, "rules": checks::ALL.map(rule) } },
            "invocations": [{ "executionSuccessful": report.coverage.failed == 0, "toolExecutionNotifications": unread.collect::<Value>() }],
            "results": report.findings.iter().map(result).collect::<Value>(),
        }],
    })
}

/// It stands at the last passage, and the others are related to it.
fn result(finding: &Finding) -> Value {
    let (earlier, last) = finding.evidence.split_at(finding.evidence.len() - 1);
    let related = (1..).zip(earlier).map(|(id, passage)| {
        let mut place = location(passage);
        (place["id"], place["message"]) = (json!(id), message(&format!("{}: {}", passage.chapter, passage.quote)));
        place
    });
    json!({
        "ruleId": finding.check,
        "level": "warning",
        "message": message(&finding.message),
        "locations": [location(&last[0])],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": { "storyworld/v1": finding.id },
        "properties": { "confidence": finding.confidence, "proof": finding.proof },
    })
}

/// In a message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}

/// A file that is not plain text has no lines, so its chapter and the quotation stand in for them.
fn location(passage: &Passage) -> Value {
    let path = Path::new(&passage.file);
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(&here).or_else(|_| path.strip_prefix(".")).unwrap_or(path);
    let escaped =
        utf8_percent_encode(&relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), IN_PATH).to_string();
    let uri = if relative.is_absolute() { format!("file:///{}", escaped.trim_start_matches('/')) } else { escaped };
    let mut place = json!({ "physicalLocation": { "artifactLocation": { "uri": uri } }, "logicalLocations": [{ "name": passage.chapter }] });
    if matches!(Format::of(path), None | Some(Format::Plain | Format::Markdown)) {
        let (first, last) = (passage.line, passage.line + passage.quote.matches('\n').count());
        place["physicalLocation"]["region"] =
            json!({ "startLine": first, "endLine": last, "snippet": { "text": passage.quote } });
    } else {
        place["message"] = message(&passage.quote);
    }
    place
}
