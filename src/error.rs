use std::fmt::Display;
use std::path::Path;

/// Why a story could not be checked. Each is shown as one sentence.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A manuscript, a data set or an option is at fault.
    #[error("{0}")]
    Input(String),
    /// A schema, a manifest or a logic module is at fault.
    #[error("{0}")]
    Definition(String),
    /// A model or its library could not be fetched, converted, loaded or run.
    #[error("{0}")]
    Model(String),
    /// The solver or the Python VM gave up, so nothing can be said of the story.
    #[error("{0}")]
    Engine(String),
}

/// The result of anything that can fail with an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn unwritable(path: &Path, cause: &impl Display) -> Self {
        Self::Input(format!("{} cannot be written: {cause}.", path.display()))
    }

    pub(crate) fn unreadable(path: &Path, cause: &std::io::Error) -> Self {
        Self::Input(match cause.kind() {
            std::io::ErrorKind::NotFound => format!("{} does not exist.", path.display()),
            _ => format!("{} cannot be read: {cause}.", path.display()),
        })
    }
}

pub(crate) trait OrModelError<T> {
    /// Words a library's failure as "Could not {task}: {cause}."
    fn or_could_not(self, task: &str) -> Result<T>;
}

impl<T, E: Display> OrModelError<T> for std::result::Result<T, E> {
    fn or_could_not(self, task: &str) -> Result<T> {
        self.map_err(|cause| {
            let cause = cause.to_string().replace('\n', " ");
            Error::Model(format!("Could not {task}: {}.", cause.trim_end_matches(['.', ' '])))
        })
    }
}
