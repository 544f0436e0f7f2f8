//! The files that release 0.1.0 wrote open whole, and have the future that they had then.

use std::fs;
use std::path::{Path, PathBuf};

use rankfile::{Error, Playback, Replay, Save, World};
use released::{Game, SCENE, checksum_line};

/// One game's files.
struct Fixture {
    save: Save,
    replay: Replay,
    replay_bytes: Vec<u8>,
    /// The tick and checksum of the save, and those at the end of the replay.
    first: String,
    last: String,
}

fn path(game: &Game, extension: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    folder.join(game.name).with_extension(extension)
}

impl Fixture {
    fn of(game: &Game) -> Result<Self, Error> {
        let checksums = fs::read_to_string(path(game, "checksums")).unwrap();
        let (first, last) = checksums.trim_end().split_once('\n').unwrap();
        Ok(Self {
            save: Save::read(path(game, "save"))?,
            replay: Replay::read(path(game, "replay"))?,
            replay_bytes: fs::read(path(game, "replay")).unwrap(),
            first: first.into(),
            last: last.into(),
        })
    }

    /// Panics unless the world is in the saved state, and saves as the same bytes.
    fn assert_is_saved_state(&self, world: &mut World) -> Result<(), Error> {
        let save = world.save()?;
        if save.as_bytes() != self.save.as_bytes() {
            let differences = self.save.dump()?.diff(&save.dump()?);
            let first: Vec<_> = differences.iter().take(10).map(ToString::to_string).collect();
            panic!("the bytes are not the released ones; the first values to differ: {first:#?}");
        }
        assert_eq!(checksum_line(world), self.first);
        world.assert_invariants();
        Ok(())
    }
}

fn check_new_game(game: &Game) -> Result<(), Error> {
    let (mut world, _) = game.play_to_save()?;
    Fixture::of(game)?.assert_is_saved_state(&mut world)
}

fn check_save(game: &Game) -> Result<(), Error> {
    let fixture = Fixture::of(game)?;
    let (mut world, mut schedule) = game.load(&fixture.save, &fixture.replay)?;
    fixture.assert_is_saved_state(&mut world)?;

    let snapshot = world.snapshot();
    let replay = game.play_on(&mut world, &mut schedule)?;
    assert_eq!(checksum_line(&mut world), fixture.last);
    assert!(
        replay.to_bytes() == fixture.replay_bytes,
        "the recording is not the released one"
    );

    world.restore(&snapshot)?;
    fixture.assert_is_saved_state(&mut world)
}

fn check_replay(game: &Game) -> Result<(), Error> {
    let fixture = Fixture::of(game)?;
    assert!(
        fixture.replay.to_bytes() == fixture.replay_bytes,
        "the replay is written as other bytes"
    );

    let (mut world, mut schedule) = (game.program)()?;
    world.set_threads(3);
    let mut playback = Playback::new(&mut world, fixture.replay)?;
    assert_eq!(checksum_line(&mut world), fixture.first);
    // Each step compares its checksum with the recorded one.
    while playback.step(&mut world, &mut schedule)? {}
    assert_eq!(checksum_line(&mut world), fixture.last);
    Ok(())
}

macro_rules! tests_of {
    ($module:ident, $game:ident) => {
        mod $module {
            use rankfile::Error;
            use released::$game;

            #[test]
            fn a_new_game_reaches_the_released_save() -> Result<(), Error> {
                super::check_new_game(&$game)
            }

            #[test]
            fn the_save_opens_whole_plays_on_and_rolls_back() -> Result<(), Error> {
                super::check_save(&$game)
            }

            #[test]
            fn the_replay_plays_to_its_end() -> Result<(), Error> {
                super::check_replay(&$game)
            }
        }
    };
}

tests_of!(scene, SCENE);
tests_of!(skirmish, SKIRMISH);
tests_of!(arena, ARENA);
tests_of!(meadow, MEADOW);

#[test]
fn a_dump_has_the_released_text() -> Result<(), Error> {
    let released = fs::read_to_string(path(&SCENE, "dump")).unwrap();
    let today = Fixture::of(&SCENE)?.save.dump()?.to_string();
    for (index, (today, released)) in today.lines().zip(released.lines()).enumerate() {
        assert_eq!(today, released, "line {}", index + 1);
    }
    assert_eq!(today.len(), released.len());
    Ok(())
}
