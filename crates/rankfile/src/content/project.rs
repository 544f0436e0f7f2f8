//! A project's files as text. Paths use `/`, and text has no byte-order mark and no carriage return.

use std::collections::BTreeMap;

/// The source files of a project, by relative path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    files: BTreeMap<String, String>,
}

impl Project {
    /// A project from pairs of relative path and text, such as `include_str!` gives.
    pub fn from_files<P: Into<String>, T: AsRef<str>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        Self {
            files: files
                .into_iter()
                .map(|(path, text)| (path.into(), clean(text.as_ref())))
                .collect(),
        }
    }

    /// Each file's path and text, sorted by path.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (&**path, &**text))
    }

    /// The text of one file.
    pub fn file(&self, path: &str) -> Option<&str> {
        self.files.get(path).map(String::as_str)
    }

    #[cfg(feature = "files")]
    pub(super) fn without(&self, paths: &[&str]) -> Self {
        let mut project = self.clone();
        for &path in paths {
            project.files.remove(path);
        }
        project
    }
}

/// Cleaning twice changes nothing more, so a project that a replay embeds keeps its hash.
fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}
