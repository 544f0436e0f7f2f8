//! The resources as state, and with them systems' memory and event logs. Each is copied with `clone_from`, and
//! hashed again, if it was written to. Local ones and those with no value leave no trace.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::take_once;
use crate::base::Version;
use crate::base::name::Name;
use crate::base::stored_name::{PARAMS, StoredName};
use crate::derived::space::torus;
use crate::error::checked_name;
use crate::registry::{Record, listed};
use crate::state::format::{Parse, SavedSection};
use crate::state::{
    Kind, Loading, MigratedName, Place, Section, Sections, StatePart, Summary, unknown_name, unsavable, unusable_name,
};
use crate::storage::{
    Boxed, CommonSpares, Newer, ResourceCodec, ResourceId, ResourceInfo, ResourceSlot, Resources, Spares,
};
use crate::value::{Decoder, Encoder, HashEncoder, ListHasher, ReadBack};
use crate::{Error, Value, ValueError, World};

pub(crate) struct ResourcesPart;

struct ResourceImage {
    info: Arc<ResourceInfo>,
    value: Option<Boxed>,
}

/// Makes `to` a clone of `from`, or nothing for local data.
fn copy(info: &ResourceInfo, from: Option<&(dyn Any + Send + Sync)>, to: &mut Option<Boxed>) {
    match info.codec.as_ref().zip(from) {
        Some((codec, from)) => codec.copy(from, to),
        None => *to = None,
    }
}

#[derive(Clone, Default)]
pub(crate) struct ResourcesImage {
    /// In a snapshot, by the ids of the world that it was taken from. `None` where there is no value of state.
    values: Vec<Option<Arc<ResourceImage>>>,
    spares: CommonSpares<Vec<Spares<ResourceImage>>>,
}

impl ResourcesImage {
    /// Reads sections with `read`, which gives `None` for one that is discarded.
    pub fn load<'a>(
        sections: impl Iterator<Item = &'a SavedSection<'a>>,
        mut read: impl FnMut(&'a SavedSection<'a>) -> Parse<Option<(Arc<ResourceInfo>, Boxed)>>,
    ) -> Parse<Self> {
        let (mut images, mut names) = (Vec::new(), BTreeSet::new());
        for section in sections {
            if let Some((info, value)) = read(section).map_err(|cause| section.blame(cause))? {
                take_once(&mut names, info.name).map_err(|cause| section.blame(cause))?;
                images.push(Some(Arc::new(ResourceImage {
                    info,
                    value: Some(value),
                })));
            }
        }
        Ok(Self {
            values: images,
            ..Self::default()
        })
    }

    fn present(&self) -> impl Iterator<Item = &ResourceImage> {
        self.values.iter().flatten().map(|image| &**image)
    }

    fn get(&self, resource: ResourceId) -> Option<&Arc<ResourceImage>> {
        self.values.get(resource.index())?.as_ref()
    }

    /// Stores each value under its name, which must be registered.
    pub fn store_by_name(&self, resources: &mut Resources) {
        for image in self.present() {
            let resource = resources
                .named(image.info.name.as_str())
                .expect("its type was admitted");
            copy(&image.info, image.value.as_deref(), resources[resource].value_mut());
        }
    }
}

/// What the last checksum worked out for one resource.
#[derive(Default)]
pub(crate) struct ResourceHash {
    hash: u128,
    list: ListHasher,
}

impl ResourceHash {
    fn update(&mut self, info: &ResourceInfo, section: &ResourceSection<'_>, hasher: &mut HashEncoder) {
        let as_list = info.hash_as_list.and_then(|hash| hash(section.value, &mut self.list));
        self.hash = as_list.unwrap_or_else(|| {
            section.codec.hash(section.value, hasher);
            hasher.finish()
        });
    }
}

impl StatePart for ResourcesPart {
    type Image = ResourcesImage;
    type HashCache = Vec<ResourceHash>;

    fn commit(&self, world: &mut World, version: Version) {
        world.store_mut().resources_mut().commit(version);
    }

    fn capture(
        &self,
        world: &mut World,
        image: &mut ResourcesImage,
        since: Option<Version>,
        newer: Option<Newer<'_, ResourcesImage>>,
    ) {
        let resources = world.store().resources();
        let mut spares = image.spares.open(newer.map(|newer| &newer.image.spares));
        spares.resize_with(resources.ids().len(), Spares::default);
        image.values.resize(resources.ids().len(), None);
        for ((resource, place), spares) in resources.ids().zip(&mut image.values).zip(&mut *spares) {
            let slot = &resources[resource];
            if !slot.info().is_state() || slot.value().is_none() {
                spares.share(place, None);
            } else if let Some(newer) = newer.filter(|newer| slot.changed_at() <= newer.version) {
                spares.share(place, newer.image.get(resource));
            } else if slot.changed_at().is_after(since) {
                let blank = || {
                    Arc::new(ResourceImage {
                        info: slot.info().clone(),
                        value: None,
                    })
                };
                copy(slot.info(), slot.value(), &mut spares.own(place, blank).value);
            }
        }
    }

    fn check_image(&self, world: &World, image: &ResourcesImage) -> Result<(), Error> {
        for image in image.present() {
            world.store().resources().check(&image.info)?;
        }
        Ok(())
    }

    fn admit(&self, world: &mut World, image: &ResourcesImage) -> Result<(), Error> {
        for image in image.present() {
            world.store_mut().resources_mut().register(&image.info)?;
        }
        Ok(())
    }

    fn restore(&self, world: &mut World, image: &ResourcesImage, since: Option<Version>) {
        let resources = world.store_mut().resources_mut();
        let mut foreign = Vec::new();
        if since.is_none() {
            foreign.resize(resources.ids().len(), None);
            for image in image.present() {
                let resource = resources
                    .named(image.info.name.as_str())
                    .expect("its type was admitted");
                foreign[resource.index()] = Some(image);
            }
        }
        for resource in resources.ids() {
            let slot = &mut resources[resource];
            if slot.info().is_state() && slot.changed_at().is_after(since) {
                match if since.is_some() {
                    image.get(resource).map(|image| &**image)
                } else {
                    foreign[resource.index()]
                } {
                    Some(image) => copy(&image.info, image.value.as_deref(), slot.value_mut()),
                    None => *slot.value_mut() = None,
                }
            }
        }
    }

    fn hash(&self, world: &World, hashes: &mut Vec<ResourceHash>, since: Option<Version>, summary: &mut Summary) {
        let resources = world.store().resources();
        hashes.resize_with(resources.ids().len(), ResourceHash::default);
        for (resource, slot) in resources.in_name_order() {
            let Some(section) = ResourceSection::of(slot) else {
                continue;
            };
            let cached = &mut hashes[resource.index()];
            if slot.changed_at().is_after(since) {
                cached.update(slot.info(), &section, &mut summary.hasher);
            }
            summary.resource(section.name, cached.hash);
        }
    }

    fn save<'w>(&self, world: &'w World, sections: &mut Sections<'w>) {
        for section in world
            .store()
            .resources()
            .in_name_order()
            .filter_map(|(_, slot)| ResourceSection::of(slot))
        {
            sections.add(Place::Resource, section.name, section);
        }
    }

    fn load(&self, save: &Loading<'_>) -> Parse<ResourcesImage> {
        ResourcesImage::load(save.unowned(&save.parsed.resources), |section| {
            load_resource(save, section)
        })
    }
}

/// A resource that is state and has a value.
struct ResourceSection<'w> {
    name: Name,
    codec: &'w dyn ResourceCodec,
    value: &'w dyn Any,
}

impl<'w> ResourceSection<'w> {
    fn of(slot: &'w ResourceSlot) -> Option<Self> {
        Some(Self {
            name: slot.info().name,
            codec: slot.info().codec.as_deref()?,
            value: slot.value()?,
        })
    }
}

impl Section for ResourceSection<'_> {
    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        self.codec.encode(self.value, encoder)
    }

    fn read_back(&self, mut written: Decoder<'_>, mut checker: ReadBack) -> Result<(), Error> {
        self.codec
            .read_back(self.value, &mut written, &mut checker)
            .map_err(unsavable(self.name.as_str()))
    }
}

/// A parameter that the files no longer declare is dropped: nothing can read it.
fn load_params(save: &Loading<'_>, section: &SavedSection<'_>) -> Parse<Option<(Arc<ResourceInfo>, Boxed)>> {
    let Some(schema) = &save.declared.params else {
        return Ok(None);
    };
    let mut values: Value = section.body.clone().value()?;
    if let Value::Map(values) = &mut values {
        values.retain(|name, _| schema.field(name).is_some());
    }
    let record = schema.conform(values)?;
    Ok(Some((Record::resource_info(schema.info.name), Box::new(record))))
}

fn load_resource(save: &Loading<'_>, section: &SavedSection<'_>) -> Parse<Option<(Arc<ResourceInfo>, Boxed)>> {
    if let StoredName::Torus(component) = StoredName::parse(section.name) {
        let Some(component) = save.follow(Kind::Component, component) else {
            return Ok(None);
        };
        let info = torus::info(checked_name(component.name).map_err(unusable_name)?.as_str());
        let codec = info.codec.as_ref().expect("a torus is state");
        let size = MigratedName::unchanged(section.name).read(&mut section.body.clone(), |it| codec.decode(it))?;
        return Ok(Some((info, size)));
    }
    if StoredName::parse(section.name) == PARAMS {
        return load_params(save, section);
    }
    let store = save.world.store();
    let known = store
        .resources()
        .in_name_order()
        .map(|(_, slot)| StoredName::parse(slot.info().name.as_str()));
    let (migrated, name, unknown);
    if let StoredName::Memory { system, number } = StoredName::parse(section.name) {
        let Some(system) = save.follow(Kind::System, system) else {
            return Ok(None);
        };
        name = StoredName::Memory {
            system: system.name,
            number,
        }
        .to_string();
        (migrated, unknown) = (system, ("system with memory named", "add it"));
    } else {
        let Some(resource) = save.follow(Kind::Resource, section.name) else {
            return Ok(None);
        };
        name = resource.name.to_owned();
        (migrated, unknown) = (resource, ("state resource", "register it"));
    }
    if let Some(schema) = save.declared.resources.get(&*name) {
        let value = migrated.read(&mut section.body.clone(), |decoder| decoder.value())?;
        let record = schema.conform(value).map_err(|cause| migrated.blame(cause))?;
        return Ok(Some((Record::resource_info(schema.info.name), Box::new(record))));
    }
    if let Some(info) = listed::resource_named(store, &name).map_err(unusable_name)?
        && !Record::fills_resource(&info)
        && let Some(codec) = &info.codec
    {
        let value = migrated.read(&mut section.body.clone(), |decoder| codec.decode(decoder))?;
        return Ok(Some((info.clone(), value)));
    }
    let of_its_kind = known.filter_map(|known| match (known, StoredName::parse(&name)) {
        (StoredName::Memory { system, .. }, StoredName::Memory { .. }) => Some(system),
        (StoredName::Plain(resource), StoredName::Plain(_)) => Some(resource),
        _ => None,
    });
    let (kind, fix) = unknown;
    Err(unknown_name(section.name, kind, migrated.name, fix, of_its_kind))
}
