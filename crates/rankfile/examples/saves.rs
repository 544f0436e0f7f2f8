//! A save from an older version of a game, loaded through a migration.

use rankfile::{ComponentSpec, Kind, Migrations, Save, prelude::*};
use serde::{Deserialize, Serialize};

/// The component as it was in the first version. It is not derived, which would let the second
/// version find it by name too: in a real game, the old type is gone.
#[derive(Clone, Serialize, Deserialize)]
struct Hp {
    points: u32,
}

impl Component for Hp {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state("Hp", None)
    }
}

/// The same in the second: renamed, with a renamed field and a new one.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Health {
    current: u32,
    max: u32,
}

/// Supplies the fields that an older save lacks.
impl Default for Health {
    fn default() -> Self {
        Self { current: 100, max: 100 }
    }
}

fn main() -> Result<(), Error> {
    let mut old = World::new();
    let hero = old.spawn(Hp { points: 7 });
    // `Save::write` and `Save::read` do the same through a file.
    let save = Save::from_bytes(old.save()?.as_bytes().to_vec())?;

    let mut new = World::new();
    println!("with no migration: {}", new.load(&save).unwrap_err());

    let renamed = Migrations::new().rename(Kind::Component, "Hp", "Health");
    new.set_migrations(renamed.rename_field(Kind::Component, "Health", "points", "current"));
    new.load(&save)?;
    println!("with it:\n{}", new.dump()?);
    assert_eq!(
        new.get::<Health>(hero).map(|health| (health.current, health.max)),
        Some((7, 100))
    );
    Ok(())
}
