//! The `World` class that a reader's code runs against.

use super::{Kind, Schema};

impl Schema {
    /// Python that defines one `World` for each standing. Every call is noted in `updates`.
    pub fn stubs(&self) -> String {
        let mut python = String::from(
            "updates = []\n\n\nclass World:\n    def __init__(self, standing):\n        self._standing = standing\n",
        );
        for call in &self.calls {
            let typed = call.arguments.iter().map(|argument| {
                format!("{}: {}", argument.name, if argument.kind == Kind::Integer { "int" } else { "str" })
            });
            let names: Vec<&str> = call.arguments.iter().map(|argument| argument.name.as_str()).collect();
            // A JSON string is a Python string too, so a description cannot become code.
            let about = serde_json::Value::from(call.about.as_str());
            python += &format!(
                "\n    def {name}(self, {}):\n        {about}\n        updates.append([self._standing, \"{name}\", {}])\n",
                typed.collect::<Vec<_>>().join(", "),
                names.join(", "),
                name = call.name,
            );
        }
        python += "\n\n";
        for standing in &self.standings {
            python += &format!("{standing} = World(\"{standing}\")\n");
        }
        python
    }
}
