//! Snapshots: one image for each part. One that came from this world equals it but for the changes since, so only
//! those are copied, in either direction. What a more recent snapshot has copied already is shared with that.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Weak};

use scopeguard::ScopeGuard;

use super::part::{AnyImage, commit_changes};
use super::{Parts, StatePart};
use crate::base::{Unique, Version};
use crate::storage::Newer;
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
/// Snapshots of one world share what is the same in them, so a history takes the memory of one world and of the
/// changes. A clone shares everything.
///
/// The default snapshot is blank: it cannot be restored until [`World::snapshot_into`] fills it.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// `None` if it was made from a save.
    origin: Option<Origin>,
    tick: u64,
    /// Whether commands waited or had been lost when it was taken.
    is_unsettled: bool,
    /// `None` while the snapshot is blank, and after a panic midway through filling it.
    images: Option<Arc<Images>>,
}

type Images = Vec<Box<dyn AnyImage>>;

/// The snapshots that a world last took or restored, oldest first, each with the version at which the two were equal.
/// It keeps none of them alive.
#[derive(Default)]
pub(super) struct Recent(Vec<(Weak<Images>, Version)>);

impl Recent {
    /// More than one, so that a history goes on sharing if a few snapshots are taken and dropped in between.
    const KEPT: usize = 4;

    fn add(&mut self, images: &Arc<Images>, version: Version) {
        self.remove(images);
        if self.0.len() == Self::KEPT {
            self.0.remove(0);
        }
        self.0.push((Arc::downgrade(images), version));
    }

    /// Forgets these images, and all that are gone.
    fn remove(&mut self, images: &Arc<Images>) {
        self.0
            .retain(|(known, _)| known.strong_count() != 0 && known.as_ptr() != Arc::as_ptr(images));
    }

    fn version_of(&self, images: &Arc<Images>) -> Option<Version> {
        let (_, version) = self.0.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(images))?;
        Some(*version)
    }

    fn newest(&self) -> Option<(Arc<Images>, Version)> {
        self.0
            .iter()
            .rev()
            .find_map(|(images, version)| Some((images.upgrade()?, *version)))
    }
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
            is_unsettled: false,
            tick,
            images: Some(Arc::new(images)),
        }
    }

    /// The image of one part, in a snapshot that was just made from a save.
    pub(crate) fn image_mut<P: StatePart>(&mut self) -> &mut P::Image {
        let images = self
            .images
            .as_mut()
            .and_then(Arc::get_mut)
            .expect("the snapshot is new");
        let mut images = images.iter_mut().map(|image| &mut **image as &mut dyn Any);
        images
            .find_map(|image| image.downcast_mut())
            .expect("every part has an image")
    }

    /// If it came from `world`: the latest version at which the two are known to have been equal.
    fn version_in(&self, world: &World) -> Option<Version> {
        let origin = self.origin.filter(|origin| origin.world == world.id())?;
        let restored_at = world.extension::<Recent>().version_of(self.images.as_ref()?);
        Some(restored_at.unwrap_or(origin.version))
    }

    /// Takes on the world's state.
    pub(crate) fn capture(&mut self, world: &mut World, parts: Parts) {
        let own_version = self.version_in(world);
        let own = std::mem::take(self).images.zip(own_version);
        let mut newer = world.extension::<Recent>().newest();
        newer.take_if(|(_, version)| !version.is_after(own_version));
        let (mut images, since) = match own.or_else(|| newer.take()) {
            Some((images, version)) => (images, Some(version)),
            None => (Arc::new(parts.iter().map(|part| part.blank_image()).collect()), None),
        };
        if Arc::strong_count(&images) == 1 {
            world.extension_mut::<Recent>().remove(&images);
        }
        if Arc::get_mut(&mut images).is_none() {
            images = Arc::new(images.iter().map(|image| (**image).boxed_clone()).collect());
        }

        let version = commit_changes(world, parts);
        let unshared = Arc::get_mut(&mut images).expect("the images were just unshared");
        for (position, (part, image)) in parts.iter().zip(unshared).enumerate() {
            let newer = newer.as_ref().map(|(images, version)| Newer {
                image: &images[position],
                version: *version,
            });
            part.capture(world, &mut **image, since, newer);
        }
        world.extension_mut::<Recent>().add(&images, version);
        *self = Self {
            origin: Some(Origin {
                world: world.id(),
                version,
            }),
            tick: world.tick(),
            is_unsettled: world.is_unsettled(),
            images: Some(images),
        };
    }

    /// Gives the world this state. If a user's `Clone` or `Drop` panics midway, the world stays sound.
    pub(crate) fn restore_into(&self, world: &mut World, parts: Parts) -> Result<(), Error> {
        let Some(images) = &self.images else {
            return Err(Error::Unreadable {
                kind: LoadFailure::Damaged,
                what: "snapshot",
                path: None,
                reason: "it is blank, or a panic interrupted taking it".into(),
            });
        };
        let since = self.version_in(world);
        if since.is_none() {
            for (part, image) in parts.iter().zip(images.iter()) {
                part.check_image(world, &**image)?;
            }
            for (part, image) in parts.iter().zip(images.iter()) {
                part.admit(world, &**image)?;
            }
        }
        commit_changes(world, parts);
        let mut world = scopeguard::guard(world, |world| {
            for part in parts {
                part.repair(world);
            }
        });
        let version = Version::next();
        for (part, image) in parts.iter().zip(images.iter()) {
            part.restore(&mut world, &**image, since);
            // At once, so that whatever a later part alters in this one counts as a change since the snapshot.
            part.commit(&mut world, version);
        }
        let world = ScopeGuard::into_inner(world);
        if since.is_some() {
            world.extension_mut::<Recent>().add(images, version);
        }
        world.set_tick(self.tick);
        world.store_mut().refresh_derived();
        if self.is_unsettled {
            world.settle();
        }
        Ok(())
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("tick", &self.tick)
            .finish_non_exhaustive()
    }
}
