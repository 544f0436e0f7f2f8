//! Watching a project folder. The folder is watched, not its files, so a file that an editor
//! replaces by renaming stays watched. The watch is made anew before each read, so the same goes
//! for the folder itself.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs, io};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::read::{is_hidden, is_source};
use crate::{Error, Project};

/// One save is several events, between which a file may be empty or missing.
const QUIET_TIME: Duration = Duration::from_millis(100);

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
    /// `None` while the folder is gone, or cannot be watched.
    events: Option<RecommendedWatcher>,
}

impl Watcher {
    /// Starts to watch a folder. Do so before the first [`Project::read`], and no edit falls between them.
    ///
    /// # Errors
    /// If the folder does not exist, or the system refuses to watch it.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let given = folder.as_ref();
        let folder = fs::canonicalize(given).map_err(Error::io("watch", given))?;
        let mut watcher = Self {
            folder,
            changed: Arc::default(),
            events: None,
        };
        watcher.watch().map_err(Error::io("watch", given))?;
        Ok(watcher)
    }

    /// Watches the folder that now has the path.
    fn watch(&mut self) -> io::Result<()> {
        self.events = None;
        fs::metadata(&self.folder)?;
        let folder = self.folder.clone();
        let changed = self.changed.clone();
        let on_event = move |event: notify::Result<Event>| {
            // After an error, events may have been lost.
            if event.ok().is_none_or(|event| matters(&folder, &event)) {
                *lock(&changed) = Some(Instant::now());
            }
        };
        let mut events = notify::recommended_watcher(on_event).map_err(io::Error::other)?;
        events
            .watch(&self.folder, RecursiveMode::Recursive)
            .map_err(io::Error::other)?;
        self.events = Some(events);
        Ok(())
    }

    /// The project as it now is, if its files have changed and then been left alone for a tenth of
    /// a second. It never waits. Hand the project to [`World::compile`](crate::World::compile).
    ///
    /// # Errors
    /// As for [`Project::read`]. The watch goes on. If the folder itself is gone, that is reported
    /// once, and the project follows when the folder is back.
    pub fn poll(&mut self) -> Option<Result<Project, Error>> {
        lock(&self.changed).take_if(|at| at.elapsed() >= QUIET_TIME)?;
        let was_watching = self.events.is_some();
        if let Err(cause) = self.watch() {
            // No event will say that the folder is back, so a later poll looks again.
            *lock(&self.changed) = Some(Instant::now());
            return was_watching.then(|| Err(Error::io("watch", &self.folder)(cause)));
        }
        Some(Project::read(&self.folder))
    }
}

fn lock(changed: &Mutex<Option<Instant>>) -> MutexGuard<'_, Option<Instant>> {
    changed.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether an event may have changed the project in `root`.
fn matters(root: &Path, event: &Event) -> bool {
    if event.need_rescan() {
        return true;
    }
    if event.kind.is_access() {
        return false;
    }
    let is_rename = matches!(event.kind, EventKind::Modify(ModifyKind::Name(_)));
    let came = is_rename || event.kind.is_create();
    let left = is_rename || event.kind.is_remove();
    event.paths.iter().any(|path| {
        let relative = path.strip_prefix(root);
        if relative.is_ok_and(|relative| relative.ancestors().any(is_hidden)) {
            return false;
        }
        let folder_came = came && path.is_dir();
        // What has gone may have been a folder.
        let folder_left = left && (path == root || !path.exists());
        is_source(path) || folder_came || folder_left
    })
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher")
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}
