//! Every row of the suite, in the order in which it is printed.

use crate::workload::frame::Frames;
use crate::workload::lives::Lives;
use crate::workload::scripts::{RhaiScripts, Scripts};
use crate::workload::space::Swarm;
use crate::workload::state::{Quiet, TileMap};
use crate::workload::systems::{Changes, Idle, Matrices, Swaps};
use crate::workload::trees::{Forest, Pursuit};
use crate::workload::{Census, Churn, Crowd, Lookups, Motion, Rare, Rollbacks, Shuffled, Tagged};
use crate::{Entry, Row, Section, Spec};

macro_rules! rows {
    ($($section:ident {$(
        $id:ident: $type:ty = $name:literal, size $size:literal
        $(, samples $samples:literal)? $(, batch $batch:literal)? $(, ageing $ageing:literal)?
        $(, target $target:literal)? $(, v3 $v3:literal)? => $workload:expr;
    )*})*) => {
        $($(
            pub const $id: Row<$type> = Row {
                spec: Spec {
                    name: $name,
                    section: Section::$section,
                    default_target: rows!(@or $(Some($target),)? None),
                    v3_target: rows!(@or $(Some($v3),)? None),
                    size: $size,
                    samples: rows!(@or $($samples,)? 21),
                    batch: rows!(@or $($batch,)? 1),
                    ageing: rows!(@or $($ageing,)? 1),
                },
                workload: $workload,
            };
        )*)*

        pub const ALL: &[Spec] = &[$($($id.spec,)*)*];

        pub(crate) fn all() -> Vec<Entry> {
            vec![$($(Entry::new($id),)*)*]
        }
    };
    (@or $first:expr $(, $default:expr)?) => { $first };
}

// `batch` is the number of runs in a sample, and `ageing` the number before the first sample.
// Unless stated, both are 1 and there are 21 samples.
// `target` is the ratio to reach with default compiler flags, and `v3` with `-C target-cpu=x86-64-v3`.
rows! {
    Storage {
        DENSE_10K: Motion = "dense-10k", size 10_000, batch 300, target 3.0, v3 1.0 => Motion::dense;
        DENSE_1M: Motion = "dense-1m", size 1_000_000, batch 4, target 1.5, v3 0.95 => Motion::dense;
        FOR_LOOP_10K: Motion = "for-loop-10k", size 10_000, batch 300, target 1.0, v3 1.0 => Motion::dense;
        ORDERED_100K: Churn = "ordered-100k", size 100_000, batch 3, target 2.5, v3 0.6 => Churn::before_ordered_pass;
        KINDS_26X20: Tagged = "kinds-26x20", size 520, batch 3_000, target 0.7, v3 0.5 => |plan| Tagged::kinds(plan, 26);
        KINDS_1024X100: Tagged = "kinds-1024x100", size 102_400, batch 20, target 2.0, v3 0.9 => |plan| Tagged::kinds(plan, 1024);
        HOLES_10K: Motion = "holes-10k", size 10_000, batch 300, target 2.5, v3 0.5 => |plan| Motion::partial(plan, 95);
        HOLES_1M: Motion = "holes-1m", size 1_000_000, batch 4, target 1.0, v3 0.65 => |plan| Motion::partial(plan, 95);
        SCATTER_50: Motion = "scatter-50", size 1_000_000, batch 4, target 0.55, v3 0.2 => |plan| Motion::partial(plan, 50);
        SCATTER_1: Motion = "scatter-1", size 1_000_000, batch 50, target 0.2, v3 0.05 => |plan| Motion::partial(plan, 1);
        GET_10K: Shuffled = "get-10k", size 10_000, batch 100, target 1.0 => Shuffled::new;
        GET_1M: Shuffled = "get-1m", size 1_000_000, samples 9, batch 2, target 1.0 => Shuffled::new;
        ADD_REMOVE_10K: Shuffled = "add-remove-10k", size 10_000, batch 4, target 1.5 => Shuffled::new;
        ADD_REMOVE_1M: Shuffled = "add-remove-1m", size 1_000_000, samples 5, target 1.5 => Shuffled::new;
        SPAWN_100K: Crowd = "spawn-100k", size 100_000, target 1.5 => Crowd::new;
        SPAWN_BATCH_100K: Crowd = "spawn-batch-100k", size 100_000, target 1.0 => Crowd::new;
        SPAWN_DYNAMIC_100K: Crowd = "spawn-dynamic-100k", size 100_000, target 1.5 => Crowd::new;
        CHURN_100K: Churn = "churn-100k", size 100_000, batch 2, target 2.0 => Churn::of_one_kind;
        MOVE_100K: Crowd = "move-100k", size 100_000, batch 2, target 1.4 => Crowd::new;
        OBSERVE_100K: Crowd = "observe-100k", size 100_000, target 2.0 => Crowd::new;
        GROUP_100K: Tagged = "group-100k", size 100_000, batch 100, target 2.0, v3 0.95 => Tagged::groups;
        INDEX_100K: Lookups = "index-100k", size 100_000, batch 2, target 0.8 => Lookups::new;
        FRAME_0: Frames = "frame-0", size 100_000, batch 10, target 2.0, v3 1.0 => |plan| Frames::new(plan, 0);
        FRAME_1: Frames = "frame-1", size 100_000, batch 5, ageing 1_000, target 2.2, v3 1.2 => |plan| Frames::new(plan, 1);
        FRAME_5: Frames = "frame-5", size 100_000, batch 3, ageing 1_000, target 1.7, v3 1.2 => |plan| Frames::new(plan, 5);
        FRAME_COMMANDS: Lives = "frame-commands", size 100_000, batch 5, ageing 300, target 3.0, v3 3.0 => Lives::new;
        FRAME_OBSERVED: Lives = "frame-observed", size 100_000, batch 5, ageing 300, target 4.0, v3 4.0 => Lives::observed;
    }
    Systems {
        SCRIPTS_TIGHT: Scripts = "scripts-tight", size 100_000, batch 10, target 0.9 => Scripts::tight;
        SCRIPTS_HOLES: Scripts = "scripts-holes", size 100_000, batch 10, target 1.5 => Scripts::holes;
        SCRIPTS_CHURN: Scripts = "scripts-churn", size 100_000, batch 10, target 0.6 => Scripts::churn;
        SCHEDULE_EMPTY: Idle = "schedule-empty", size 100, batch 500, target 1.5 => Idle::new;
        SCHEDULE_40K: Swaps = "schedule-40k", size 40_000, batch 50, target 1.0, v3 0.95 => Swaps::new;
        PARALLEL_HEAVY: Matrices = "parallel-heavy", size 1_000, batch 5, target 0.95 => Matrices::new;
        CHANGED_1M: Changes = "changed-1m", size 1_000_000, batch 10, target 4.0 => Changes::new;
        RHAI_10K: RhaiScripts = "rhai-10k", size 10_000, batch 2, target 0.7 => RhaiScripts::new;
    }
    Trees {
        TREE_PROPAGATE: Forest = "tree-propagate", size 100_000, batch 5, target 1.5 => Forest::new;
        TREE_SPAWN: Forest = "tree-spawn", size 100_000, samples 9, target 2.5 => Forest::new;
        TREE_PREFAB: Forest = "tree-prefab", size 100_000, samples 9, target 3.0 => Forest::new;
        TREE_LINKS: Pursuit = "tree-links", size 100_000, samples 9, batch 2, ageing 10, target 2.0 => Pursuit::new;
    }
    State {
        SNAPSHOT_100K: Frames = "snapshot-100k", size 100_000, batch 5, target 0.6 => |plan| Frames::new(plan, 0);
        SNAPSHOT_QUIET_1M: Quiet = "snapshot-quiet-1m", size 1_000_000, batch 2, target 100.0 => Quiet::new;
        SNAPSHOT_RANDOM_1M: Quiet = "snapshot-random-1m", size 1_000_000, batch 2, target 1.5 => Quiet::random;
        CHECKSUM_100K: Frames = "checksum-100k", size 100_000, batch 5, target 0.4 => |plan| Frames::new(plan, 0);
        ROLLBACK_10K: Frames = "rollback-10k", size 10_000, batch 3, target 3.0, v3 3.0 => |plan| Frames::new(plan, 1);
        VIEWS_100K: Rollbacks = "views-100k", size 100_000, batch 3, target 10.0 => Rollbacks::new;
        SAVE_100K: Frames = "save-100k", size 100_000, batch 2, target 0.7 => |plan| Frames::new(plan, 0);
        PAGED_MAP: TileMap = "paged-map", size 1_048_576, batch 20, target 30.0 => TileMap::new;
        SPACE_RADIUS: Swarm = "space-radius", size 10_000, batch 2, target 0.8 => Swarm::even;
        SPACE_NEAREST: Swarm = "space-nearest", size 10_000, batch 2, target 1.0 => Swarm::clumped;
    }
    Memory {
        MEMORY_DENSE: Motion = "memory-dense", size 1_000_000, target 1.0 => Motion::dense;
        MEMORY_KINDS: Census<16> = "memory-kinds", size 1_000_000, target 1.0 => Census::kinds;
        MEMORY_TAIL: Census<10> = "memory-tail", size 30_000, target 0.8 => Census::tail;
        MEMORY_GROUPS: Census<10> = "memory-groups", size 50_000, target 0.9 => Census::groups;
        MEMORY_RARE: Rare = "memory-rare", size 1_000_000, target 1.0 => Rare::new;
        MEMORY_HISTORY: Quiet = "memory-history", size 101_000, target 0.33 => Quiet::with_movers_last;
    }
    Growth {
        INSERT_DESCENDING_100K: Crowd = "insert-descending-100k", size 100_000 => Crowd::new;
    }
}

/// The rows that are also run at ten times their size.
pub const GROWTH: [&str; 15] = [
    SPAWN_100K.spec.name,
    CHURN_100K.spec.name,
    ADD_REMOVE_10K.spec.name,
    ADD_REMOVE_1M.spec.name,
    MOVE_100K.spec.name,
    SCRIPTS_CHURN.spec.name,
    TREE_PROPAGATE.spec.name,
    TREE_SPAWN.spec.name,
    TREE_PREFAB.spec.name,
    TREE_LINKS.spec.name,
    SNAPSHOT_100K.spec.name,
    SAVE_100K.spec.name,
    SPACE_RADIUS.spec.name,
    SPACE_NEAREST.spec.name,
    INSERT_DESCENDING_100K.spec.name,
];
