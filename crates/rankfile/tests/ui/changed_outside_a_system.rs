use rankfile::prelude::*;

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
#[component(track)]
struct Heat(u32);

fn main() {
    World::new().read::<Changed<Heat>>().count();
}
