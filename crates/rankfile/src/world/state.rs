//! Snapshots, checksums, saves and dumps.

use super::PARTS;
#[cfg(doc)]
use crate::LoadFailure;
use crate::state::{self, PluginMigrations, Written};
use crate::value::Strictness;
use crate::{Checksum, Dump, Error, Migrations, Save, Snapshot, World, content};

impl World {
    /// Captures all state. Call it between ticks. It shares with the last snapshot what has not changed since.
    pub fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Captures all state in place of what `snapshot` held.
    ///
    /// If that came from this world, only the blocks changed since are copied, and with plain-data
    /// components nothing is allocated once all have been reused. A rollback loop keeps a ring of snapshots for this.
    pub fn snapshot_into(&mut self, snapshot: &mut Snapshot) {
        snapshot.capture(self, PARTS);
    }

    /// Brings back the state of a snapshot, of this world or another. No observer runs, and no
    /// script starts or stops. The exception is a snapshot taken within a command or just after a panic: the
    /// policies of its [links](crate::Link) to dead entities apply.
    ///
    /// A local component stays if the very entity that it was given to is in the snapshot. Local
    /// resources, observers and descriptors defined in code stay as they are.
    ///
    /// # Errors
    /// If the snapshot is blank, or one of its types has a name that another type has here.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        snapshot.restore_into(self, PARTS)
    }

    /// A hash of all state. Equal states give equal checksums, in any process on any platform.
    ///
    /// It rehashes only the blocks changed since the last call. It cannot see a write through
    /// interior mutability, such as a `Mutex` in a component: keep those out of the state.
    pub fn checksum(&mut self) -> Checksum {
        state::checksum(self, PARTS)
    }

    /// Captures all state in a form that can be stored. Call it between ticks.
    ///
    /// # Errors
    /// If the save could not be loaded as the same state: a value's `Serialize` fails, its
    /// `Deserialize` refuses or alters what was written, it nests more than 128 deep, or the world
    /// passes the limit on types times slots.
    pub fn save(&mut self) -> Result<Save, Error> {
        let written = Written::of(self, PARTS)?;
        written.read_back(Strictness::SameValue)?;
        Ok(written.into_save())
    }

    /// A job that gives the [`save`](Self::save) which this world would have given when `snapshot` was taken. It does
    /// not need the world, so it can run later and on another thread.
    ///
    /// ```
    /// let mut world = rankfile::World::new();
    /// let snapshot = world.snapshot();
    /// let saving = std::thread::spawn(world.saver(snapshot));
    /// assert_eq!(saving.join().unwrap()?.as_bytes(), world.save()?.as_bytes());
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    pub fn saver(&self, snapshot: Snapshot) -> impl FnOnce() -> Result<Save, Error> + Send + use<> {
        let migrations = self.extension::<Migrations>().of_same_length();
        let of_plugins = self.extension::<PluginMigrations>().of_same_lengths();
        move || {
            let mut world = World::new();
            *world.extension_mut() = migrations;
            *world.extension_mut() = of_plugins;
            world.restore(&snapshot)?;
            world.save()
        }
    }

    /// Replaces all state with a save's. No observer runs, and all local components are dropped.
    ///
    /// Set the world up as for a new game first: its systems added, and its content set, which may
    /// be newer than the save. Derived types need registering only if they are generic or share a name.
    ///
    /// # Errors
    /// If the save is malformed, or holds anything that this world has no place for. The error
    /// names it and has a [`LoadFailure`], and the world is untouched.
    pub fn load(&mut self, save: &Save) -> Result<(), Error> {
        content::load_under(self, PARTS, save, self.content().cloned())
    }

    /// Sets the migrations that [`load`](Self::load) applies, and that [`save`](Self::save) counts.
    pub fn set_migrations(&mut self, migrations: Migrations) {
        *self.extension_mut() = migrations;
    }

    /// All state in readable form, as a save would hold it.
    ///
    /// # Errors
    /// If a value's `Serialize` fails, or the state passes the limits of a [`save`](Self::save).
    pub fn dump(&mut self) -> Result<Dump, Error> {
        Written::of(self, PARTS)?.save().dump()
    }
}

impl Save {
    /// The save in readable form.
    ///
    /// # Errors
    /// If it is malformed.
    pub fn dump(&self) -> Result<Dump, Error> {
        Dump::of(self, PARTS)
    }
}
