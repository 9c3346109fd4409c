//! Progress on standard error, for callers who ask for it.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub shown: bool,
}

impl Progress {
    pub fn say(self, message: &str) {
        if self.shown {
            eprintln!("{message}");
        }
    }

    pub fn steps(self, task: &str, count: usize) -> ProgressBar {
        self.bar(task, count as u64, "{msg} {wide_bar} {pos}/{len}, {eta} left")
    }

    pub fn bytes(self, task: &str, count: u64) -> ProgressBar {
        self.bar(task, count, "{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left")
    }

    fn bar(self, task: &str, length: u64, template: &str) -> ProgressBar {
        if !self.shown {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template(template).expect("the templates above are valid");
        ProgressBar::new(length).with_style(style).with_message(task.to_owned()).with_finish(ProgressFinish::AndClear)
    }
}
