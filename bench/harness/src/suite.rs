//! The register of who contends in which row.

use crate::{Job, Plan, Row, Spec, THREADS, rows};
use std::any::Any;
use std::sync::Once;

/// All rows, each with the contenders entered so far.
pub struct Suite {
    entries: Vec<Entry>,
}

/// A row and its contenders.
pub struct Entry {
    pub spec: Spec,
    pub(crate) workload: Box<dyn Fn(Plan) -> Box<dyn Any>>,
    pub(crate) contenders: Vec<Contender>,
}

type Build = dyn Fn(&dyn Any) -> Job<'_>;

pub(crate) struct Contender {
    pub library: &'static str,
    pub variant: Option<String>,
    pub build: Box<Build>,
}

/// Enters jobs under one library's name.
pub struct Library<'s> {
    suite: &'s mut Suite,
    name: &'static str,
}

impl Default for Suite {
    fn default() -> Self {
        static POOL: Once = Once::new();
        POOL.call_once(|| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS);
            pool.build_global().expect("nothing uses rayon before the suite exists");
        });
        Self { entries: rows::all() }
    }
}

impl Suite {
    pub fn library(&mut self, name: &'static str) -> Library<'_> {
        Library { suite: self, name }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Withdraws every contender but those of `library`.
    pub fn keep_only(&mut self, library: &str) {
        for entry in &mut self.entries {
            entry.contenders.retain(|contender| contender.library == library);
        }
    }
}

impl Entry {
    pub(crate) fn new<W: 'static>(row: Row<W>) -> Self {
        Self {
            spec: row.spec,
            workload: Box::new(move |plan| Box::new((row.workload)(plan))),
            contenders: Vec::new(),
        }
    }

    pub fn contenders(&self) -> usize {
        self.contenders.len()
    }
}

impl Library<'_> {
    /// Enters the library's one way to do `row`.
    pub fn row<W: 'static>(&mut self, row: Row<W>, build: fn(&W) -> Job<'_>) {
        self.enter(row, None, build);
    }

    /// Enters one of several ways to do `row`. The best of them stands for the library.
    pub fn variant<W: 'static>(&mut self, row: Row<W>, variant: &str, build: fn(&W) -> Job<'_>) {
        self.enter(row, Some(variant.to_owned()), build);
    }

    /// Enters a variant for each of the named `paths`.
    pub fn paths<W: 'static, P: Copy + 'static>(
        &mut self,
        row: Row<W>,
        paths: &[(&str, P)],
        build: fn(&W, P) -> Job<'_>,
    ) {
        for &(name, path) in paths {
            self.enter(row, Some(name.to_owned()), move |workload| build(workload, path));
        }
    }

    /// As [`paths`](Self::paths), for one of several settings, such as a kind of storage.
    pub fn paths_with<W: 'static, P: Copy + 'static>(
        &mut self,
        row: Row<W>,
        setting: &str,
        paths: &[(&str, P)],
        build: fn(&W, P) -> Job<'_>,
    ) {
        for &(name, path) in paths {
            self.enter(row, Some(format!("{setting}, {name}")), move |workload| {
                build(workload, path)
            });
        }
    }

    fn enter<W: 'static>(&mut self, row: Row<W>, variant: Option<String>, build: impl Fn(&W) -> Job<'_> + 'static) {
        let entry = self
            .suite
            .entries
            .iter_mut()
            .find(|entry| entry.spec.name == row.spec.name);
        entry.expect("the suite holds every row").contenders.push(Contender {
            library: self.name,
            variant,
            build: Box::new(move |workload| build(workload.downcast_ref().expect("a row has one workload type"))),
        });
    }
}
