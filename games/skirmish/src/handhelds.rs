//! What units carry. A handheld is an entity of its own, found through the index on its owner.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::units::Unit;

const HANDS: Group = Group::new("hands");

/// What a unit is issued with when it is spawned. Zero means none.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Kit {
    /// The blows that its shield blocks.
    pub shield: u32,
    /// The health that its potion restores.
    pub potion: u32,
}

#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[component(index(hash))]
pub struct Owner(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Blocks(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Cure(u32);

#[derive(Descriptor)]
pub struct Handheld {
    owner: Owner,
}

#[derive(Descriptor)]
struct Shield {
    #[extends]
    base: Handheld,
    blocks: Blocks,
}

#[derive(Descriptor)]
struct Potion {
    #[extends]
    base: Handheld,
    cure: Cure,
}

pub fn install(world: &mut World) -> Result<(), Error> {
    // A save can hold only types that the world knows, and no system or descriptor names this one.
    world.register::<Owner>()?;

    world.on_add::<&Kit>(|unit, kit, cx| {
        let base = || Handheld { owner: Owner(unit) };
        if kit.shield > 0 {
            let blocks = Blocks(kit.shield);
            cx.commands.spawn_in(HANDS, Shield { base: base(), blocks });
        }
        if kit.potion > 0 {
            let cure = Cure(kit.potion);
            cx.commands.spawn_in(HANDS, Potion { base: base(), cure });
        }
    });

    // A unit's handhelds go with it. Naming only the base descriptors covers every kind of both.
    world.on_remove::<IsA<Unit>>(|unit, _, cx| {
        for handheld in cx.world.find(&Owner(unit)).with::<IsA<Handheld>>() {
            cx.commands.despawn_as::<Handheld>(handheld);
        }
    });
    Ok(())
}

/// A system's access to handhelds.
pub type Gear<'w> = Query<'w, (Entity, Option<&'static mut Blocks>, Option<&'static mut Cure>)>;

/// Whether the unit's shield takes a blow.
pub fn block(gear: &mut Gear, unit: Entity, commands: &mut Commands) -> bool {
    for (shield, blocks, _) in gear.reborrow().find(&Owner(unit)) {
        // A broken shield is still here until the stage's commands apply.
        if let Some(Blocks(left)) = blocks
            && *left > 0
        {
            *left -= 1;
            if *left == 0 {
                commands.despawn(shield);
            }
            return true;
        }
    }
    false
}

/// Empties the unit's potion, and returns the health that it held.
pub fn drink(gear: &mut Gear, unit: Entity, commands: &mut Commands) -> u32 {
    for (potion, _, cure) in gear.reborrow().find(&Owner(unit)) {
        if let Some(Cure(left)) = cure {
            commands.despawn(potion);
            return std::mem::take(left);
        }
    }
    0
}
