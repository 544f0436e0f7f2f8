//! Listeners, which get copies of events outside the simulation. They are local.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::{Event, register};
use crate::base::bits::type_key;
use crate::base::stored_name::StoredName;
use crate::storage::ResourceInfo;
use crate::{Error, World};

type Inbox<T> = Mutex<Vec<(u64, T)>>;

struct Inboxes<T>(Vec<Weak<Inbox<T>>>);

/// Receives a copy of every event of one type, outside the simulation. See [`World::listen`].
#[derive(Debug)]
#[must_use = "dropping a listener ends the listening"]
pub struct Listener<T>(Arc<Inbox<T>>);

impl<T> Listener<T> {
    /// The events since the last call, each with the tick during which it was sent.
    pub fn take(&self) -> Vec<(u64, T)> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

pub(crate) fn listen<T: Event>(world: &mut World) -> Result<Listener<T>, Error> {
    register::<T>(world)?;
    let mut info = ResourceInfo::local::<Inboxes<T>>(StoredName::EventLog(&T::name()).intern_local());
    info.type_key = Some(type_key::<Inboxes<T>>());
    let resources = world.store_mut().resources_mut();
    let resource = resources.register(&Arc::new(info))?;
    let inbox = Arc::default();
    resources[resource]
        .get_or_insert_with(|| Inboxes::<T>(Vec::new()))
        .0
        .push(Arc::downgrade(&inbox));
    Ok(Listener(inbox))
}

#[inline]
pub(super) fn deliver<T: Event>(world: &mut World, event: &T) {
    let tick = world.tick();
    let Some(Inboxes(inboxes)) = world.store_mut().resources_mut().get_mut::<Inboxes<T>>() else {
        return;
    };
    inboxes.retain(|inbox| inbox.strong_count() != 0);
    for inbox in inboxes.iter().filter_map(Weak::upgrade) {
        inbox
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((tick, event.clone()));
    }
}
