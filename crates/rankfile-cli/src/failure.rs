//! Why a command failed, and how that reads. Nothing from a file reaches the terminal unescaped.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rankfile::text::printable;
use rankfile::{Diagnostic, Error, Project, World};

use crate::terminal::counted;

/// How many bytes of a long line are shown before, within and after the place at fault.
const CONTEXT: usize = 100;

pub enum Failure {
    Message(String),
    /// Mistakes in the project in `dir`, whose text is at hand unless reading it failed.
    Mistakes {
        dir: PathBuf,
        project: Project,
        diagnostics: Vec<Diagnostic>,
    },
    Output(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Message(explain(&error))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Failure {
    pub fn in_project(dir: &Path, project: &Project) -> impl FnOnce(Error) -> Self {
        move |error| match error {
            Error::Content { diagnostics, .. } => Self::Mistakes {
                dir: dir.into(),
                project: project.clone(),
                diagnostics,
            },
            error => error.into(),
        }
    }

    /// For an error in a world whose content came from `dir`.
    pub fn in_world(dir: &Path, world: &World) -> impl FnOnce(Error) -> Self {
        move |error| match world.content() {
            Some(content) => Self::in_project(dir, content.project())(error),
            None => error.into(),
        }
    }

    pub fn in_file(path: &Path) -> impl FnOnce(Error) -> Self {
        move |error| match error {
            Error::Io { .. } | Error::Unreadable { path: Some(_), .. } => error.into(),
            error => Self::Message(format!("{}: {error}", printable(path.display()))),
        }
    }

    /// For an error while doing `action`, such as "write", to a file or a folder.
    pub fn cannot<E: Display>(action: &str, path: &Path) -> impl FnOnce(E) -> Self {
        move |cause| Self::Message(format!("cannot {action} {}: {cause}", printable(path.display())))
    }

    pub fn render(&self) -> String {
        match self {
            Self::Message(message) => headline(message),
            Self::Output(error) => headline(&format!("cannot write the output: {error}")),
            Self::Mistakes {
                dir,
                project,
                diagnostics,
            } => {
                let each = diagnostics
                    .iter()
                    .map(|diagnostic| snippet(Level::ERROR, dir, project, diagnostic) + "\n\n");
                let total = format!(
                    "{} in {}",
                    counted(diagnostics.len() as u64, "mistake"),
                    printable(dir.display())
                );
                each.chain([headline(&total)]).collect()
            }
        }
    }
}

/// The library's advice for an unknown name is for a Rust programmer, and this program's users write files.
pub fn explain(error: &Error) -> String {
    if let Error::Unknown {
        kind,
        name,
        nearest: None,
        ..
    } = error
    {
        let advice = match *kind {
            "component" => "declare it in a `[component]` table",
            "descriptor" => "define it in a `[descriptor]` table",
            "script" => "add a `.rhai` file of that name",
            _ => return error.to_string(),
        };
        return format!("unknown {kind} `{}`: {advice}", name.escape_debug());
    }
    error.to_string()
}

pub fn render_warning(dir: &Path, project: &Project, warning: &Diagnostic) -> String {
    snippet(Level::WARNING, dir, project, warning) + "\n"
}

fn headline(message: &str) -> String {
    let message = message.lines().map(printable).collect::<Vec<_>>().join("\n");
    Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))])
}

/// A diagnostic with its source line, in which the place at fault is marked.
fn snippet(level: Level<'_>, dir: &Path, project: &Project, diagnostic: &Diagnostic) -> String {
    let title = level.primary_title(printable(&diagnostic.message));
    let path = printable(dir.join(&diagnostic.path).display());
    let span = diagnostic.span.clone();
    // A diagnostic about a whole file quotes no line.
    let text = project
        .file(&diagnostic.path)
        .filter(|_| !diagnostic.source_line.is_empty());
    let Some((before, rest)) = text.and_then(|text| text.split_at_checked(span.start)) else {
        return Renderer::styled().render(&[title.element(Origin::path(path).line(diagnostic.line))]);
    };
    let before = before.rsplit('\n').next().unwrap_or("");
    let rest = rest.split('\n').next().unwrap_or("");
    let (fault, after) = rest.split_at(rest.floor_char_boundary(span.len().min(CONTEXT)));
    let before = printable(&before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..]);
    let fault = printable(fault);
    let after = printable(&after[..after.floor_char_boundary(CONTEXT)]);
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + fault.len());
    let line = Snippet::source(format!("{before}{fault}{after}\n"))
        .path(path)
        .line_start(diagnostic.line);
    Renderer::styled().render(&[title.element(line.annotation(mark))])
}
