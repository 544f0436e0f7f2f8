//! Loading. A save is first turned into a snapshot, without touching the world, so a load is all or nothing.

use super::format::{Parse, Parsed, SAVE, SavedSection};
use super::{Kind, MigratedName, Parts, StepsDue};
use crate::base::stored_name::StoredName;
use crate::plan::Declarations;
use crate::text::nearest;
use crate::{Error, LoadFailure, Save, Snapshot, ValueError, World};

/// What a part reads its image from.
pub(crate) struct Loading<'a> {
    pub world: &'a World,
    pub parsed: &'a Parsed<'a>,
    /// The components that files declare, as they will be after the load.
    pub declared: &'a Declarations,
    pub(super) parts: Parts,
    pub(super) steps: StepsDue<'a>,
}

impl<'a> Loading<'a> {
    /// What a stored name has come to mean. `None` if a migration discards it.
    pub fn follow<'n>(&'n self, kind: Kind, name: &'n str) -> Option<MigratedName<'n>> {
        self.steps.follow(kind, name)
    }

    /// Those of `sections` that no part owns.
    pub fn unowned(&self, sections: &'a [SavedSection<'a>]) -> impl Iterator<Item = &'a SavedSection<'a>> + use<'a> {
        let parts = self.parts;
        sections
            .iter()
            .filter(move |section| !parts.iter().any(|part| part.owns(StoredName::parse(section.name))))
    }
}

/// The state that a save holds, as this world would have it under `declared`.
pub(crate) fn decode_save(
    world: &World,
    parts: Parts,
    save: &Save,
    declared: &Declarations,
) -> Result<Snapshot, Error> {
    let parsed = Parsed::of(save).map_err(|cause| SAVE.refuse(cause))?;
    let loading = Loading {
        world,
        parsed: &parsed,
        declared,
        parts,
        steps: StepsDue::of(world, &parsed, SAVE)?,
    };
    let images = parts.iter().map(|part| part.load(&loading)).collect::<Parse<_>>();
    Ok(Snapshot::of_images(
        parsed.tick,
        images.map_err(|cause| SAVE.refuse_as(cause.failure(), cause))?,
    ))
}

/// The error for a name that this world lacks. It is reported under the `stored` name, and repeats that only where
/// it has come to mean another.
pub(crate) fn unknown_name<'n>(
    stored: &str,
    kind: &str,
    name: &str,
    fix: &str,
    known: impl IntoIterator<Item = &'n str>,
) -> ValueError {
    let others = known.into_iter().filter(|known| *known != name);
    let hint = nearest(name, others)
        .map(|nearest| format!(" (the nearest is `{nearest}`)"))
        .unwrap_or_default();
    let what = if name == stored {
        format!("such {kind}")
    } else {
        format!("{kind} `{}`", name.escape_debug())
    };
    let advice = "before loading, or add a migration that renames or discards it";
    ValueError::new(format_args!("this world has no {what}{hint}: {fix} {advice}")).because(LoadFailure::UnknownName)
}

/// For a name that several derived types have, or that is invalid.
pub(crate) fn unusable_name(error: Error) -> ValueError {
    ValueError::new(error).because(LoadFailure::UnknownName)
}
