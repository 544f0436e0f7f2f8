//! Type names, in which a prefix is a base.

use rankfile::prelude::*;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let taxi = world.spawn_named("Car.Taxi", ())?;
    let carrot = world.spawn_named("Carrot", ())?;
    let van = world.spawn(());
    world.bind_name(van, "Car.Van")?;

    assert!(world.find(&TypeName::new("Car.Van")?).into_iter().eq([van]));
    assert!(world.find_derived(&TypeName::new("Car.")?).into_iter().eq([taxi, van]));
    // Without the separator, the base also takes in the carrot.
    assert!(world.find_derived(&TypeName::new("Car")?).into_iter().eq([taxi, carrot, van]));

    println!("{}", world.bind_name(taxi, "Car.Bus").unwrap_err());
    Ok(())
}
