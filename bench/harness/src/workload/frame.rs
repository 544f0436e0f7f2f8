//! A small game's tick. The `frame` and `ordered` rows run it through [`FrameWorld`]; the state rows borrow its world.
//!
//! Every entity has `Pos` and `Vel`. The five bits of its kind add `Acc`, `Drag`, `Health`, `Regen` and `Heat`;
//! [`with_frame_bundle!`](crate::with_frame_bundle) builds the tuple. The status `Burning` comes and goes later.
//! `Drag`, `Health`, `Regen`, `Heat` and `Burning` are one `f32` each.
//!
//! | Pass | Writes | Reads |
//! |---|---|---|
//! | [`step`](crate::step) | `Vel` | `Acc` |
//! | [`slow`] | `Vel` | `Drag` |
//! | [`step`](crate::step) | `Pos` | `Vel` |
//! | [`warm`] | `Heat` | `Pos` |
//! | [`heal`] | `Health` | `Regen` |
//! | [`burn`] | `Health` | `Burning` |

use super::state::ROLLBACK_TICKS;
use super::{Churn, Replacement};
use crate::rng::Rng;
use crate::{DT, Digest, Job, Plan, Seed, Vec3};

pub const ACC: usize = 1;
pub const DRAG: usize = 2;
pub const HEALTH: usize = 4;
pub const REGEN: usize = 8;
pub const HEAT: usize = 16;
pub const KINDS: usize = 32;

#[inline(always)]
pub fn slow(vel: &mut Vec3, drag: f32) {
    let kept = 1.0 - drag * (DT / 64.0);
    vel[0] *= kept;
    vel[1] *= kept;
    vel[2] *= kept;
}

#[inline(always)]
pub fn warm(heat: &mut f32, pos: &Vec3) {
    *heat += pos[1] * DT;
}

#[inline(always)]
pub fn heal(health: &mut f32, regen: f32) {
    *health += regen * DT;
}

#[inline(always)]
pub fn burn(health: &mut f32, burning: f32) {
    *health -= burning * DT;
}

/// The first entities, and each tick's structural changes.
pub struct Frames {
    pub seeds: Vec<Seed>,
    pub ticks: Vec<Tick>,
}

/// The changes that precede a tick's passes, in the order of the fields. No entity appears twice.
#[derive(Default)]
pub struct Tick {
    pub replace: Vec<Replacement>,
    /// These have no `Burning`, and gain it with this value.
    pub gain: Vec<(usize, f32)>,
    /// These have `Burning`, and lose it.
    pub lose: Vec<usize>,
}

impl Frames {
    /// Each tick picks `percent` of the entities. Half of them are replaced; the others gain or lose the status.
    pub(crate) fn new(plan: Plan, percent: usize) -> Self {
        let mut rng = Rng::new("frames");
        let seeds = Seed::many(plan.size, |_| rng.below(KINDS));
        let mut pool = Vec::from_iter(0..plan.size);
        let mut burning = vec![false; plan.size];
        let tick = |_| {
            let picks = rng.draw(&mut pool, plan.size * percent / 100);
            let (replaced, toggled) = picks.split_at(picks.len() / 2);
            let mut tick = Tick::default();
            for &index in replaced {
                burning[index] = false;
                tick.replace.push(Replacement {
                    index,
                    seed: Seed::new(rng.below(KINDS), &mut rng),
                });
            }
            for &index in toggled {
                burning[index] = !burning[index];
                if burning[index] {
                    tick.gain.push((index, 1.0 + rng.unit()));
                } else {
                    tick.lose.push(index);
                }
            }
            tick
        };
        // The last run of a rollback looks this far ahead.
        Self {
            seeds,
            ticks: (0..plan.runs() + ROLLBACK_TICKS).map(tick).collect(),
        }
    }
}

/// A library's world with the frame's components.
pub trait FrameWorld: 'static {
    type Handle: Copy;

    fn spawn(&mut self, seed: Seed) -> Self::Handle;

    /// Applies a tick's changes, and stores the handles of the new entities.
    fn change(&mut self, tick: &Tick, handles: &mut [Self::Handle]);

    /// Runs the six passes, in the order of the table.
    fn passes(&mut self);

    /// All eight components.
    fn digest(&mut self) -> Digest;

    fn populate(&mut self, seeds: &[Seed]) -> Vec<Self::Handle> {
        seeds.iter().map(|&seed| self.spawn(seed)).collect()
    }
}

/// The job of a `frame` row: a run is one tick.
pub fn frames<W: FrameWorld>(frames: &Frames, mut world: W) -> Job<'_> {
    let mut handles = world.populate(&frames.seeds);
    Job::new(
        world,
        move |world, run| {
            world.change(&frames.ticks[run.tick], &mut handles);
            world.passes();
        },
        W::digest,
    )
}

/// A world that can be walked in the order of its handles.
pub trait OrderedWorld: FrameWorld {
    /// Visits every entity's slot, `Pos` and `Vel`, by ascending slot.
    fn in_order(&mut self, visit: impl FnMut(u32, &mut Vec3, &Vec3));
}

/// The job of `ordered-100k`: all ticks of churn happen first, untimed. A run steps every entity, in order.
pub fn ordered<W: OrderedWorld>(churn: &Churn, mut world: W) -> Job<'_> {
    let mut handles = world.populate(&churn.seeds);
    for replace in &churn.ticks {
        world.change(
            &Tick {
                replace: replace.clone(),
                ..Tick::default()
            },
            &mut handles,
        );
    }
    Job::new(
        world,
        |world, _| world.in_order(|_, pos, vel| crate::step(pos, vel)),
        |world| {
            let mut slots = Vec::new();
            world.in_order(|slot, _, _| slots.push(slot));
            assert!(slots.is_sorted(), "{} does not ascend", std::any::type_name::<W>());
            world.digest()
        },
    )
}
