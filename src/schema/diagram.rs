//! The concept/operator diagram, for Graphviz: a box for each concept, a diamond for each call.

use super::forms::quoted;
use super::{Kind, Schema};
use std::fmt::Write;

impl Schema {
    pub fn diagram(&self) -> String {
        let mut dot = format!("digraph {} {{\n  rankdir=LR;\n  node [shape=box];\n", quoted(&self.name));
        for call in &self.calls {
            let _ = writeln!(dot, "  {} [shape=diamond];", quoted(&call.name));
            for (index, argument) in call.arguments.iter().enumerate() {
                // An argument without a concept is one of its own.
                let concepts = match &argument.kind {
                    Kind::Concepts(concepts) => concepts.clone(),
                    Kind::Integer => vec!["number".into()],
                    Kind::Text | Kind::OneOf(_) => vec![argument.name.clone()],
                };
                let is_value = index + 1 == call.arguments.len() && call.value().is_some();
                for concept in concepts {
                    let (concept, operator) = (quoted(&concept.to_uppercase()), quoted(&call.name));
                    let (from, to) = if is_value { (operator, concept) } else { (concept, operator) };
                    let _ = writeln!(dot, "  {from} -> {to} [label={}];", quoted(&argument.name));
                }
            }
        }
        dot + "}\n"
    }
}
