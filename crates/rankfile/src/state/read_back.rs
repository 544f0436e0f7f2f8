//! The check that a save would load as the state that it was made from.

use super::parse::{Parse, Parsed};
use crate::record::Record;
use crate::value::ReadBack;
use crate::{Error, Save, World};

pub(super) const SCRIPTS: &str = "$scripts";

/// A save that has not been read back.
pub(super) struct Written {
    pub save: Save,
    /// The sections in which `skip_serializing_if` left a field out.
    pub with_skipped_fields: Vec<&'static str>,
}

pub(super) fn unsavable(name: &str) -> impl FnOnce(crate::ValueError) -> Error {
    move |cause| Error::Value {
        what: format!("cannot save `{name}`"),
        cause,
    }
}

impl World {
    /// Reads back a save of the present state. If `strict`, every value must keep its checksum too.
    pub(super) fn read_back(&self, written: &Written, strict: bool) -> Result<(), Error> {
        let parsed = Parsed::sections_of(&written.save).map_err(unsavable("the world"))?;
        let checker = |name| ReadBack::new(strict, written.with_skipped_fields.contains(&name));
        for (name, section) in &parsed.columns {
            self.read_back_column(name, section.clone(), checker(*name))
                .map_err(unsavable(name))?;
        }
        for (name, section) in &parsed.resources {
            let resources = &self.store.resources;
            let single = &resources.all[resources.id_named(name).expect("it was just saved")];
            let (codec, value) = single
                .info
                .codec
                .as_ref()
                .zip(single.value())
                .expect("it was just saved");
            codec
                .read_back(value, &mut section.clone(), &mut checker(*name))
                .map_err(unsavable(name))?;
        }
        let (mut entries, mut checker) = (self.scripts.entries(), checker(SCRIPTS));
        let mut decoder = parsed.scripts;
        let mut check_next = |script: &dyn crate::script::AnyScript| {
            // Its id, its entity, whether it has started, and its type.
            _ = (decoder.varint()?, decoder.varint()?, decoder.varint()?, decoder.text()?);
            script.read_back(&mut decoder, &mut checker)
        };
        entries
            .try_for_each(|entry| check_next(&*entry.script).map_err(unsavable(self.scripts.kind(entry.slot).as_str())))
    }

    fn read_back_column(&self, name: &str, mut section: crate::value::Decoder<'_>, mut checker: ReadBack) -> Parse<()> {
        let stored = &self.store.columns[self.store.id_of_text(name).expect("it was just saved")];
        let codec = stored.info.codec.as_ref().expect("it was just saved");
        // A component from a file holds only what its declaration has accepted.
        if Record::fills(&stored.info) {
            return Ok(());
        }
        for (block, _) in stored.column.table().entries() {
            // The block's number and its presence word.
            _ = (section.varint()?, section.word()?);
            codec.read_back_block(&stored.column, block, &mut section, &mut checker)?;
            if checker.has_seen_enough() {
                break;
            }
        }
        Ok(())
    }
}
