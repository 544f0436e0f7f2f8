//! One kind of state, and all that must be done with it.

use std::any::Any;

use super::checksum::ChecksumCache;
use super::format::{Parse, Parsed};
use super::snapshot::Recent;
use super::{Dump, Loading, Migrations, Sections, Summary};
use crate::base::Version;
use crate::base::stored_name::StoredName;
use crate::storage::Newer;
use crate::{Error, World};

/// A kind of state. The type is only a name: the data lies in the world's store or in an extension.
///
/// Format 1 has one door for new state: a column or a resource whose name starts with `$`, and which is left out
/// while it is empty. A new part hashes and saves itself under such a name, and `owns` it.
///
/// Where a method takes `since`, its image or cache was equal to this world's state at that version, so only later
/// changes need work. With `None`, nothing is known.
#[allow(unused_variables)]
pub(crate) trait StatePart: Sync + 'static {
    /// The state as a snapshot holds it. A new snapshot starts as a clone of the last, so that should be cheap.
    type Image: Clone + Default + Send + Sync + 'static;
    /// What one checksum keeps for the next.
    type HashCache: Default + Send + Sync + 'static;

    /// Gives a new world a place for the data.
    fn install(&self, world: &mut World) {}

    /// Brings whatever is kept lazily into the one form that equal states share.
    fn flush(&self, world: &mut World) {}

    /// Records that all changes since the last call happened at `version`.
    fn commit(&self, world: &mut World, version: Version) {}

    /// Makes the image equal to the state. It may share with `newer` what has not changed since that was taken.
    /// There is a `newer` only if there is a `since`, and it is the later of the two.
    fn capture(
        &self,
        world: &mut World,
        image: &mut Self::Image,
        since: Option<Version>,
        newer: Option<Newer<'_, Self::Image>>,
    );

    /// Ahead of restoring an image from a save or from another world: refuses it if it does not fit this world.
    fn check_image(&self, world: &World, image: &Self::Image) -> Result<(), Error> {
        Ok(())
    }

    /// Once every part's image has passed `check_image`: registers its types.
    fn admit(&self, world: &mut World, image: &Self::Image) -> Result<(), Error> {
        Ok(())
    }

    fn restore(&self, world: &mut World, image: &Self::Image, since: Option<Version>);

    /// After a panic in any part's `restore`: makes the data consistent, without running a user's code.
    fn repair(&self, world: &mut World) {}

    fn hash(&self, world: &World, cache: &mut Self::HashCache, since: Option<Version>, summary: &mut Summary);

    fn save<'w>(&self, world: &'w World, sections: &mut Sections<'w>);

    /// Whether it loads a stored name itself, which would otherwise be taken for an ordinary column or resource.
    fn owns(&self, name: StoredName<'_>) -> bool {
        false
    }

    /// Reads its sections of a save. The world is not changed until all parts have done so.
    fn load(&self, save: &Loading<'_>) -> Parse<Self::Image>;

    /// Adds to a dump what is neither a column nor a resource.
    fn dump(&self, save: &Parsed<'_>, dump: &mut Dump) -> Parse<()> {
        Ok(())
    }

    /// Panics unless the data is consistent.
    fn check(&self, world: &World) {}

    fn shrink_to_fit(&self, world: &mut World) {}
}

/// A world's parts. They are restored and hashed in this order.
pub(crate) type Parts = &'static [&'static dyn AnyPart];

pub(crate) trait AnyImage: Any + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn AnyImage>;
}

impl<T: Any + Clone + Send + Sync> AnyImage for T {
    fn boxed_clone(&self) -> Box<dyn AnyImage> {
        Box::new(self.clone())
    }
}

pub(crate) type AnyCache = dyn Any + Send + Sync;

/// A [`StatePart`] with its two types erased.
pub(crate) trait AnyPart: Sync {
    fn blank_image(&self) -> Box<dyn AnyImage>;
    fn blank_cache(&self) -> Box<AnyCache>;
    fn install(&self, world: &mut World);
    fn flush(&self, world: &mut World);
    fn commit(&self, world: &mut World, version: Version);
    fn capture(
        &self,
        world: &mut World,
        image: &mut dyn AnyImage,
        since: Option<Version>,
        newer: Option<Newer<'_, Box<dyn AnyImage>>>,
    );
    fn check_image(&self, world: &World, image: &dyn AnyImage) -> Result<(), Error>;
    fn admit(&self, world: &mut World, image: &dyn AnyImage) -> Result<(), Error>;
    fn restore(&self, world: &mut World, image: &dyn AnyImage, since: Option<Version>);
    fn repair(&self, world: &mut World);
    fn hash(&self, world: &World, cache: &mut AnyCache, since: Option<Version>, summary: &mut Summary);
    fn save<'w>(&self, world: &'w World, sections: &mut Sections<'w>);
    fn owns(&self, name: StoredName<'_>) -> bool;
    fn load(&self, save: &Loading<'_>) -> Parse<Box<dyn AnyImage>>;
    fn dump(&self, save: &Parsed<'_>, dump: &mut Dump) -> Parse<()>;
    fn check(&self, world: &World);
    fn shrink_to_fit(&self, world: &mut World);
}

const OWN_TYPE: &str = "a part is given only its own image and cache";

fn typed<T: 'static>(image: &dyn Any) -> &T {
    image.downcast_ref().expect(OWN_TYPE)
}

fn typed_mut<T: 'static>(image: &mut dyn Any) -> &mut T {
    image.downcast_mut().expect(OWN_TYPE)
}

impl<P: StatePart> AnyPart for P {
    fn blank_image(&self) -> Box<dyn AnyImage> {
        Box::new(P::Image::default())
    }

    fn blank_cache(&self) -> Box<AnyCache> {
        Box::new(P::HashCache::default())
    }

    fn install(&self, world: &mut World) {
        StatePart::install(self, world);
    }

    fn flush(&self, world: &mut World) {
        StatePart::flush(self, world);
    }

    fn commit(&self, world: &mut World, version: Version) {
        StatePart::commit(self, world, version);
    }

    fn capture(
        &self,
        world: &mut World,
        image: &mut dyn AnyImage,
        since: Option<Version>,
        newer: Option<Newer<'_, Box<dyn AnyImage>>>,
    ) {
        let newer = newer.map(|newer| newer.map(|image| typed(&**image)));
        StatePart::capture(self, world, typed_mut(image), since, newer);
    }

    fn check_image(&self, world: &World, image: &dyn AnyImage) -> Result<(), Error> {
        StatePart::check_image(self, world, typed(image))
    }

    fn admit(&self, world: &mut World, image: &dyn AnyImage) -> Result<(), Error> {
        StatePart::admit(self, world, typed(image))
    }

    fn restore(&self, world: &mut World, image: &dyn AnyImage, since: Option<Version>) {
        StatePart::restore(self, world, typed(image), since);
    }

    fn repair(&self, world: &mut World) {
        StatePart::repair(self, world);
    }

    fn hash(&self, world: &World, cache: &mut AnyCache, since: Option<Version>, summary: &mut Summary) {
        StatePart::hash(self, world, typed_mut(cache), since, summary);
    }

    fn save<'w>(&self, world: &'w World, sections: &mut Sections<'w>) {
        StatePart::save(self, world, sections);
    }

    fn owns(&self, name: StoredName<'_>) -> bool {
        StatePart::owns(self, name)
    }

    fn load(&self, save: &Loading<'_>) -> Parse<Box<dyn AnyImage>> {
        Ok(Box::new(StatePart::load(self, save)?))
    }

    fn dump(&self, save: &Parsed<'_>, dump: &mut Dump) -> Parse<()> {
        StatePart::dump(self, save, dump)
    }

    fn check(&self, world: &World) {
        StatePart::check(self, world);
    }

    fn shrink_to_fit(&self, world: &mut World) {
        StatePart::shrink_to_fit(self, world);
    }
}

/// Gives a new world its parts, and what this layer keeps about them.
pub(crate) fn install(world: &mut World, parts: Parts) {
    world.add_extension(ChecksumCache::default());
    world.add_extension(Recent::default());
    world.add_extension(Migrations::new());
    world.add_extension(super::PluginMigrations::default());
    for part in parts {
        part.install(world);
    }
}

pub(super) fn flush_pending(world: &mut World, parts: Parts) {
    for part in parts {
        part.flush(world);
    }
}

/// Closes the current stretch of changes, and returns its version.
pub(super) fn commit_changes(world: &mut World, parts: Parts) -> Version {
    flush_pending(world, parts);
    let version = Version::next();
    for part in parts {
        part.commit(world, version);
    }
    version
}
