//! Snapshots: one image for each part. One that came from this world equals it but for the changes since, so only
//! those are copied, in either direction.

use std::any::Any;
use std::fmt;

use scopeguard::ScopeGuard;

use super::part::{AnyImage, commit_changes};
use super::{Parts, StatePart};
use crate::base::{Unique, Version};
use crate::{Error, LoadFailure, World};

/// All of a world's state at one moment, held in memory.
///
/// ```
/// # use rankfile::prelude::*;
/// let mut world = World::new();
/// let before = world.snapshot();
/// let first = world.spawn(());
///
/// world.restore(&before)?;
/// assert!(world.is_empty());
/// assert_eq!(world.spawn(()), first);
/// # Ok::<(), rankfile::Error>(())
/// ```
///
/// The default snapshot is blank: it cannot be restored until [`World::snapshot_into`] fills it.
#[derive(Default)]
pub struct Snapshot {
    /// `None` if it was made from a save.
    origin: Option<Origin>,
    tick: u64,
    /// Empty while the snapshot is blank, and after a panic midway through filling it.
    images: Vec<Box<dyn AnyImage>>,
}

#[derive(Clone, Copy)]
struct Origin {
    world: Unique,
    version: Version,
}

impl Snapshot {
    /// The tick at which it was taken.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub(super) fn of_images(tick: u64, images: Vec<Box<dyn AnyImage>>) -> Self {
        Self {
            origin: None,
            tick,
            images,
        }
    }

    /// The image of one part, in a snapshot that is not blank.
    pub(crate) fn image_mut<P: StatePart>(&mut self) -> &mut P::Image {
        let mut images = self.images.iter_mut().map(|image| &mut **image as &mut dyn Any);
        images
            .find_map(|image| image.downcast_mut())
            .expect("every part has an image")
    }

    /// The version at which it was taken, if that was from `world`.
    fn version_in(&self, world: &World) -> Option<Version> {
        self.origin
            .filter(|origin| origin.world == world.id())
            .map(|origin| origin.version)
    }

    /// Takes on the world's state.
    pub(crate) fn capture(&mut self, world: &mut World, parts: Parts) {
        let since = self.version_in(world);
        let Self { mut images, .. } = std::mem::take(self);
        if since.is_none() {
            images = parts.iter().map(|part| part.blank_image()).collect();
        }
        let version = commit_changes(world, parts);
        for (part, image) in parts.iter().zip(&mut images) {
            part.capture(world, &mut **image, since);
        }
        *self = Self {
            origin: Some(Origin {
                world: world.id(),
                version,
            }),
            tick: world.tick(),
            images,
        };
    }

    /// Gives the world this state. If a user's `Clone` or `Drop` panics midway, the world stays sound.
    pub(crate) fn restore_into(&self, world: &mut World, parts: Parts) -> Result<(), Error> {
        if self.images.is_empty() {
            return Err(Error::Unreadable {
                kind: LoadFailure::Damaged,
                what: "snapshot",
                path: None,
                reason: "it is blank, or a panic interrupted taking it".into(),
            });
        }
        let since = self.version_in(world);
        if since.is_none() {
            for (part, image) in parts.iter().zip(&self.images) {
                part.check_image(world, &**image)?;
            }
            for (part, image) in parts.iter().zip(&self.images) {
                part.admit(world, &**image)?;
            }
        }
        commit_changes(world, parts);
        let mut world = scopeguard::guard(world, |world| {
            for part in parts {
                part.repair(world);
            }
        });
        for (part, image) in parts.iter().zip(&self.images) {
            part.restore(&mut world, &**image, since);
        }
        let world = ScopeGuard::into_inner(world);
        world.set_tick(self.tick);
        world.store_mut().refresh_derived();
        Ok(())
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        Self {
            images: self.images.iter().map(|image| (**image).boxed_clone()).collect(),
            ..*self
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("tick", &self.tick)
            .finish_non_exhaustive()
    }
}
