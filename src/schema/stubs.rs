//! The `World` class that a reader's code runs against, and the shorter form of it that a prompt shows.

use super::forms::{STORY, Style, quoted};
use super::{Call, Holds, Kind, Schema};
use crate::english::words;

impl Schema {
    /// Python that defines one `World` for each standing. Every change is noted in `updates`.
    pub fn stubs(&self) -> String {
        let mut python = String::from(include_str!("stubs.py.txt"));
        for call in self.methods() {
            let mut names: Vec<String> = call.arguments.iter().map(|argument| argument.name.clone()).collect();
            if !call.has_subject() {
                names.insert(0, quoted(STORY));
            }
            let noted = format!("updates.append([\"set\", self._standing, \"{}\", {}])", call.name, names.join(", "));
            python += &method(call, call.does.as_ref().unwrap_or(&noted));
        }
        let shape = |call: &Call| {
            format!("\"{}\": ({}, {})", call.name, call.keys().len(), u8::from(call.holds == Holds::Many))
        };
        python += &format!("\n\nFIELDS = {{{}}}\n", self.fields().map(shape).collect::<Vec<_>>().join(", "));
        for (standing, _) in &self.standings {
            python += &format!("{standing} = World(\"{standing}\")\n");
        }
        python
    }

    /// What a model needs to know to write in `style`.
    pub fn declarations(&self, style: Style) -> String {
        let mut python = String::new();
        if style != Style::Abstract || self.has_actions() {
            let story = (STORY.to_owned(), format!("The story itself, under the name \"{STORY}\""));
            for (concept, about) in self.concepts.iter().chain([&story]) {
                let is_of_it = |call: &&Call| match &call.arguments[0].kind {
                    Kind::Concepts(concepts) => concepts.contains(concept),
                    _ => concept == STORY,
                };
                let fields: String = self.fields().filter(is_of_it).map(field).collect();
                if !fields.is_empty() {
                    let (name, about) = (words::capitalised(concept), quoted(about));
                    python += &format!("class {name}:\n    {about}\n    def __init__(self):\n{fields}\n");
                }
            }
        }
        python += "class World:\n    def __getitem__(self, name: str):\n        return self.entities[name]\n";
        if style == Style::Abstract {
            python.extend(self.methods().map(|call| method(call, call.does.as_deref().unwrap_or_default())));
        }
        python += "\n";
        for (standing, about) in &self.standings {
            python += &format!("{standing} = World()  # {}\n", on_one_line(about));
        }
        python
    }
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn method(call: &Call, body: &str) -> String {
    let typed = call
        .arguments
        .iter()
        .map(|argument| format!("{}: {}", argument.name, if argument.kind == Kind::Integer { "int" } else { "str" }));
    let (typed, about) = (typed.collect::<Vec<_>>().join(", "), quoted(&call.about));
    let body: String = body.lines().map(|line| format!("        {line}\n")).collect();
    format!("\n    def {}(self, {typed}):\n        {about}\n{body}", call.name)
}

fn field(call: &Call) -> String {
    let blank = match (call.keys(), call.value(), call.holds) {
        ([_, ..], ..) => "{}",
        (_, None, _) => "False",
        (_, _, Holds::Many) => "[]",
        (_, _, Holds::One) => "None",
    };
    let by: String = call.keys().iter().map(|key| format!(", by {}", key.name)).collect();
    format!("        self.{} = {blank}  # {}{by}\n", call.name, on_one_line(&call.about))
}
