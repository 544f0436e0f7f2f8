//! Content as state. A snapshot shares it, the checksum covers its hash, and a save holds none of it.

use super::Content;
use super::reload::{self, Current};
use crate::base::Version;
use crate::state::format::Parse;
use crate::state::{Loading, Sections, StatePart, Summary};
use crate::storage::Newer;
use crate::{Error, World};

pub(crate) struct ContentPart;

impl StatePart for ContentPart {
    type Image = Option<Content>;
    type HashCache = ();

    fn install(&self, world: &mut World) {
        world.add_extension(Current::default());
        world.add_extension(super::language::Languages::default());
    }

    fn capture(
        &self,
        world: &mut World,
        image: &mut Option<Content>,
        _: Option<Version>,
        _: Option<Newer<'_, Self::Image>>,
    ) {
        *image = reload::content(world).cloned();
    }

    fn check_image(&self, world: &World, image: &Option<Content>) -> Result<(), Error> {
        for schema in image.iter().flat_map(|content| content.0.declared.schemas.values()) {
            world.store().check_name(&schema.info)?;
        }
        Ok(())
    }

    fn restore(&self, world: &mut World, image: &Option<Content>, _: Option<Version>) {
        reload::adopt(world, image.as_ref());
    }

    fn hash(&self, world: &World, (): &mut (), _: Option<Version>, summary: &mut Summary) {
        summary.unnamed(reload::content(world).map_or(0, |content| content.hash().into()));
    }

    fn save<'w>(&self, _: &'w World, _: &mut Sections<'w>) {}

    /// Whoever loads says under which content; see `load_under`.
    fn load(&self, _: &Loading<'_>) -> Parse<Option<Content>> {
        Ok(None)
    }
}
