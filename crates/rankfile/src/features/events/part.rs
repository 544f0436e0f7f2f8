//! Event logs in a save. Snapshots and checksums take them as resources; a load must also migrate them and their readers.

use std::sync::Arc;

use super::{Events, declared, readers};
use crate::base::Version;
use crate::base::stored_name::{SENT_EVENTS, StoredName};
use crate::state::format::{Parse, SavedSection, ensure, malformed};
use crate::state::parts::ResourcesImage;
use crate::state::{Kind, Loading, Sections, StatePart, Summary, unknown_name};
use crate::storage::{Boxed, Newer, ResourceInfo};
use crate::value::recode;
use crate::{Value, World};

pub(crate) struct EventsPart;

impl StatePart for EventsPart {
    /// The logs of a save. In a snapshot it is empty.
    type Image = ResourcesImage;
    type HashCache = ();

    fn install(&self, world: &mut World) {
        world.add_extension(Events::default());
    }

    fn capture(&self, _: &mut World, _: &mut ResourcesImage, _: Option<Version>, _: Option<Newer<'_, Self::Image>>) {}

    fn restore(&self, world: &mut World, logs: &ResourcesImage, _: Option<Version>) {
        logs.store_by_name(world.store_mut().resources_mut());
        readers::review(world);
    }

    fn hash(&self, _: &World, (): &mut (), _: Option<Version>, _: &mut Summary) {}

    fn save<'w>(&self, _: &'w World, _: &mut Sections<'w>) {}

    fn owns(&self, name: StoredName<'_>) -> bool {
        matches!(name, StoredName::EventLog(_) | SENT_EVENTS)
    }

    fn load(&self, save: &Loading<'_>) -> Parse<ResourcesImage> {
        ResourcesImage::load(save.parsed.resources.iter(), |section| {
            match StoredName::parse(section.name) {
                StoredName::EventLog(event) => load_log(save, section, event),
                SENT_EVENTS => declared::load(save, section),
                _ => Ok(None),
            }
        })
    }
}

/// Reads a log whose readers must all be systems of this world. `None` if it is discarded, or no reader is left.
fn load_log(save: &Loading<'_>, section: &SavedSection<'_>, event: &str) -> Parse<Option<(Arc<ResourceInfo>, Boxed)>> {
    let Some(event) = save.follow(Kind::Event, event) else {
        return Ok(None);
    };
    let mut log: Value = section.body.clone().value()?;
    let stored: Vec<(String, u64)> = log.get("readers").ok_or_else(|| malformed("it has no readers"))?.to()?;
    let mut readers = Vec::new();
    for (name, seen) in &stored {
        if let Some(system) = save.follow(Kind::System, name) {
            readers.push((system.name.to_owned(), *seen));
        }
    }
    readers.sort_unstable();
    ensure(readers.is_sorted_by(|(a, _), (b, _)| a != b), "it lists a reader twice")?;
    if readers.is_empty() {
        return Ok(None);
    }

    let (resources, events) = (save.world.store().resources(), save.world.extension::<Events>());
    let Some(resource) = resources.named(&StoredName::EventLog(event.name).to_string()) else {
        let known = events.senders.keys().copied();
        return Err(unknown_name(
            section.name,
            "event",
            event.name,
            "add a system that reads it",
            known,
        ));
    };
    for (name, _) in &readers {
        if !events
            .declared_readers
            .iter()
            .any(|&(log, system)| log == resource && system == name)
        {
            return Err(unknown_name(
                "",
                "system that reads these events, named",
                name,
                "add it",
                [],
            ));
        }
    }

    let info = resources[resource].info();
    let codec = info.codec.as_ref().expect("a log is state");
    if readers == stored && !event.converts() {
        return Ok(Some((info.clone(), codec.decode(&mut section.body.clone())?)));
    }
    if let Some(Value::List(unread)) = log.get_mut("events") {
        unread.iter_mut().try_for_each(|value| event.convert(value))?;
    }
    log.merge(Value::Map([("readers".into(), Value::of(&readers)?)].into()));
    let log = recode(&log, |decoder| codec.decode(decoder)).map_err(|cause| event.blame(cause))?;
    Ok(Some((info.clone(), log)))
}
