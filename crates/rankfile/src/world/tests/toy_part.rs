//! A toy kind of state: one number. Its line of registration is in `PARTS`.

use crate::base::Version;
use crate::base::stored_name::StoredName;
use crate::state::format::Parse;
use crate::state::{Loading, Place, Section, Sections, StatePart, Summary};
use crate::storage::Newer;
use crate::value::Encoder;
use crate::{ValueError, World};

const NAME: StoredName<'_> = StoredName::Other("score");

#[derive(Clone, Copy, Default)]
pub(crate) struct Score(u64);

pub(crate) struct ScorePart;

impl StatePart for ScorePart {
    type Image = Score;
    type HashCache = ();

    fn install(&self, world: &mut World) {
        world.add_extension(Score::default());
    }

    fn capture(&self, world: &mut World, image: &mut Score, _: Option<Version>, _: Option<Newer<'_, Self::Image>>) {
        *image = *world.extension();
    }

    fn restore(&self, world: &mut World, image: &Score, _: Option<Version>) {
        *world.extension_mut() = *image;
    }

    fn hash(&self, world: &World, (): &mut (), _: Option<Version>, summary: &mut Summary) {
        if score(world) != 0 {
            summary.resource(NAME.intern(), score(world).into());
        }
    }

    fn save<'w>(&self, world: &'w World, sections: &mut Sections<'w>) {
        if score(world) != 0 {
            sections.add(Place::Resource, NAME.intern(), *world.extension::<Score>());
        }
    }

    fn owns(&self, name: StoredName<'_>) -> bool {
        name == NAME
    }

    fn load(&self, save: &Loading<'_>) -> Parse<Score> {
        match save
            .parsed
            .resources
            .iter()
            .find(|section| StoredName::parse(section.name) == NAME)
        {
            Some(section) => section.body.clone().value().map(Score),
            None => Ok(Score(0)),
        }
    }
}

impl Section for Score {
    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.value(&self.0)
    }
}

fn score(world: &World) -> u64 {
    world.extension::<Score>().0
}

fn add(world: &mut World, points: u64) {
    world.extension_mut::<Score>().0 += points;
}

#[test]
fn a_new_kind_of_state_rolls_back_and_is_hashed_saved_and_dumped() {
    let mut world = World::new();
    let (blank, blank_checksum) = (world.snapshot(), world.checksum());
    add(&mut world, 7);
    let (save, checksum) = (world.save().unwrap(), world.checksum());
    assert_ne!(checksum, blank_checksum);
    assert!(save.dump().unwrap().to_string().contains("resource $score = 7"));

    world.restore(&blank).unwrap();
    assert_eq!((score(&world), world.checksum()), (0, blank_checksum));
    assert!(!world.dump().unwrap().to_string().contains("score"));

    let mut other = World::new();
    other.load(&save).unwrap();
    assert_eq!((score(&other), other.checksum()), (7, checksum));
}

#[test]
fn a_new_kind_of_state_passes_verify() {
    super::verify(|world| {
        add(world, 1);
        assert_eq!(score(world), world.tick() + 1);
    })
    .unwrap();
}
