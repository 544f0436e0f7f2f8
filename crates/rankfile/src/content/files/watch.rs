//! Watching a project folder. The folder is watched, not its files, so a file that an editor
//! replaces by renaming stays watched.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs, io};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::read::{is_hidden, is_source};
use crate::{Error, Project};

/// One save is several events, between which a file may be empty or missing.
const SETTLE: Duration = Duration::from_millis(100);

/// Reads a project folder again when its files change.
///
/// ```no_run
/// # use rankfile::{Project, Schedule, Watcher, World};
/// # let (mut world, mut schedule) = (World::new(), Schedule::new());
/// let mut watcher = Watcher::new("assets")?;
/// world.set_content(world.compile(&Project::read("assets")?)?)?;
/// loop {
///     if let Some(project) = watcher.poll() {
///         let content = project.and_then(|project| world.compile(&project));
///         if let Err(error) = content.and_then(|content| world.set_content(content)) {
///             eprintln!("{error}");
///         }
///     }
///     schedule.run(&mut world)?;
/// }
/// # Ok::<(), rankfile::Error>(())
/// ```
pub struct Watcher {
    folder: PathBuf,
    /// When the last change happened that has not been read yet.
    changed: Arc<Mutex<Option<Instant>>>,
    _events: RecommendedWatcher,
}

impl Watcher {
    /// Starts to watch a folder. Do so before the first [`Project::read`], and no edit falls between them.
    ///
    /// # Errors
    /// If the folder does not exist, or the system refuses to watch it.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let given = folder.as_ref();
        let folder = fs::canonicalize(given).map_err(Error::io("watch", given))?;
        let changed = Arc::new(Mutex::new(None));
        let (root, latest) = (folder.clone(), changed.clone());
        let events = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // After an error, events may have been lost.
            if event.ok().is_none_or(|event| matters(&root, &event)) {
                *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
            }
        });
        let events = events.and_then(|mut events| events.watch(&folder, RecursiveMode::Recursive).map(|()| events));
        let _events = events.map_err(io::Error::other).map_err(Error::io("watch", given))?;
        Ok(Self {
            folder,
            changed,
            _events,
        })
    }

    /// The project as it now is, if its files have changed and then been left alone for a tenth of
    /// a second. It never waits. Hand the project to [`World::compile`](crate::World::compile).
    ///
    /// # Errors
    /// As for [`Project::read`]. The watch goes on.
    pub fn poll(&mut self) -> Option<Result<Project, Error>> {
        self.changed
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take_if(|at| at.elapsed() >= SETTLE)?;
        Some(Project::read(&self.folder))
    }
}

fn matters(root: &Path, event: &Event) -> bool {
    // What has gone may have been a folder.
    let left = matches!(
        event.kind,
        EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
    );
    let came = matches!(
        event.kind,
        EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_))
    );
    let counts = |path: &PathBuf| {
        let hidden = path
            .strip_prefix(root)
            .is_ok_and(|relative| relative.ancestors().any(is_hidden));
        !hidden && (is_source(path) || came && path.is_dir() || left && !path.exists())
    };
    event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(counts)
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher")
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}
