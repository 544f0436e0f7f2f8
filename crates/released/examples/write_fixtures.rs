//! Writes the fixtures into a new folder. Those in the repository came from this, built in the released commit.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use released::{ARENA, MEADOW, SCENE, SKIRMISH, checksum_line};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a new folder to write into")?);
    fs::create_dir(&folder)?;
    for game in [SCENE, SKIRMISH, ARENA, MEADOW] {
        let path = |extension| folder.join(game.name).with_extension(extension);
        let (mut world, mut schedule) = game.play_to_save()?;
        let save = world.save()?;
        save.write(path("save"))?;
        if game.name == SCENE.name {
            fs::write(path("dump"), save.dump()?.to_string())?;
        }
        let first = checksum_line(&mut world);
        game.play_on(&mut world, &mut schedule)?.write(path("replay"))?;
        let last = checksum_line(&mut world);
        fs::write(path("checksums"), format!("{first}\n{last}\n"))?;
    }
    Ok(())
}
