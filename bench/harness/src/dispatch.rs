//! Macros that lead from a kind, known at run time, to a library's own component types.

/// Evaluates the body with the tuple of a [frame](crate::workload::frame) entity's components.
///
/// `Pos`, `Vel`, `Acc`, `Drag`, `Health`, `Regen` and `Heat` must be in scope, as tuple structs.
#[macro_export]
macro_rules! with_frame_bundle {
    ($seed:expr, |$bundle:ident| $body:expr) => {{
        let seed: $crate::Seed = $seed;
        $crate::with_frame_bundle!(@choose seed, $bundle, $body, [Pos(seed.pos()), Vel(seed.vel())]
            ACC Acc(seed.acc()), DRAG Drag(seed.value), HEALTH Health(seed.value),
            REGEN Regen(seed.value), HEAT Heat(seed.value),)
    }};
    (@choose $seed:ident, $bundle:ident, $body:expr, [$($chosen:expr),*]) => {{
        let $bundle = ($($chosen,)*);
        $body
    }};
    (@choose $seed:ident, $bundle:ident, $body:expr, [$($chosen:expr),*] $bit:ident $next:expr, $($rest:tt)*) => {
        if $seed.kind & $crate::workload::frame::$bit != 0 {
            $crate::with_frame_bundle!(@choose $seed, $bundle, $body, [$($chosen,)* $next] $($rest)*)
        } else {
            $crate::with_frame_bundle!(@choose $seed, $bundle, $body, [$($chosen),*] $($rest)*)
        }
    };
}

/// Evaluates the body for each bit set in a [tagged](crate::workload::Tagged) kind, with its number as a constant.
#[macro_export]
macro_rules! for_each_tag {
    ($kind:expr, |$tag:ident| $body:expr) => {
        $crate::for_each_tag!(@bits $kind, $tag, $body, 0 1 2 3 4 5 6 7 8 9)
    };
    (@bits $kind:expr, $tag:ident, $body:expr, $($bit:literal)*) => {{
        let kind: usize = $kind;
        $({
            const $tag: usize = $bit;
            if kind & (1 << $tag) != 0 {
                $body;
            }
        })*
    }};
}

/// Calls `function::<WORDS, HIGH, LOW>()` for enough pairs of constants to number the types of any
/// [census](crate::workload::Census). Yields an array of arrays; flattened, it is indexed by type.
#[macro_export]
macro_rules! per_census_type {
    ($function:ident, $words:ident) => {
        $crate::per_census_type!(@high $function, $words, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21)
    };
    (@high $function:ident, $words:ident, $($high:literal)*) => {
        [$($crate::per_census_type!(@low $function, $words, $high, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*]
    };
    (@low $function:ident, $words:ident, $high:literal, $($low:literal)*) => {
        [$($function::<$words, $high, $low>()),*]
    };
}
