//! Scripts in a fragment. They are written as a save's are, under ids numbered from 0, and all have yet to start.

use super::part::Decoded;
use super::run::attach_boxed;
use super::{AnyScript, Scripts, ScriptsPart};
use crate::base::name::Name;
use crate::base::stored_name::StoredName;
use crate::state::format::{Parse, write_generation};
use crate::state::{Arrival, FragmentPart, Loading, Place, Section, Sections, StatePart, unsavable};
use crate::value::{Decoder, Encoder, ReadBack};
use crate::{Entity, Error, ValueError, World};

impl FragmentPart for ScriptsPart {
    fn extract<'w>(&self, world: &'w World, entities: &'w [Entity], sections: &mut Sections<'w>) {
        let (scripts, mut extracted) = (world.extension::<Scripts>(), Vec::new());
        for (position, entity) in entities.iter().enumerate() {
            extracted.extend(scripts.all_on(entity.index()).map(|id| Extracted {
                position,
                kind: scripts.kind(id.slot),
                script: scripts.get(id),
            }));
        }
        sections.add(Place::Trailer, StoredName::Scripts.intern(), extracted);
    }

    fn read(&self, fragment: &Loading<'_>) -> Parse<Box<dyn Arrival>> {
        Ok(Box::new(Decoded::of(fragment)?))
    }
}

struct Extracted<'w> {
    position: usize,
    kind: Name,
    /// `None` while the scripts are lent out to a pass.
    script: Option<&'w dyn AnyScript>,
}

impl Extracted<'_> {
    fn script(&self) -> Result<&dyn AnyScript, ValueError> {
        self.script.ok_or_else(|| {
            ValueError::new("scripts are out of reach during their pass: queue the work with `Commands::run`")
        })
    }
}

impl Section for Vec<Extracted<'_>> {
    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.varint(self.len() as u64);
        for _ in self {
            write_generation(encoder, 1);
        }
        for (id_slot, extracted) in self.iter().enumerate() {
            encoder.varint(id_slot as u64);
            encoder.varint(extracted.position as u64);
            encoder.varint(false.into());
            encoder.text(extracted.kind.as_str());
            extracted.script()?.encode(encoder)?;
        }
        Ok(())
    }

    fn read_back(&self, mut written: Decoder<'_>, mut checker: ReadBack) -> Result<(), Error> {
        super::part::read_generations(&mut written).map_err(unsavable("the fragment"))?;
        for extracted in self {
            let mut check = || {
                let _id_entity_started_and_type =
                    (written.varint()?, written.varint()?, written.varint()?, written.text()?);
                extracted.script()?.read_back(&mut written, &mut checker)
            };
            check().map_err(unsavable(extracted.kind.as_str()))?;
        }
        Ok(())
    }
}

impl Arrival for Decoded {
    fn admit(&self, world: &mut World) -> Result<(), Error> {
        ScriptsPart.admit(world, &self.image)
    }

    fn place(self: Box<Self>, world: &mut World, entities: &[Entity]) {
        for script in self.scripts {
            attach_boxed(world, entities[script.entity.index()], script.attached);
        }
    }
}
