//! The bits that each function of `rankfile::math` must give everywhere, as digests of many results.
//!
//! If a digest changes while the inputs do not, replays from earlier releases no longer play.

use rankfile::{Rng, math};

/// How many seeded inputs each function gets, in each width.
const SEEDED: usize = 12_000;

/// Where functions switch method, overflow or underflow. Each is tried with both signs, and with its neighbours.
#[rustfmt::skip]
const EDGES: [f64; 32] = {
    use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, LN_2, PI, SQRT_2, TAU};
    [
        0.0, 0.4375, 0.5, 0.975, 1.0, 2.0, 3.0, 10.0, 20.0, 27.0,
        E, LN_2, SQRT_2, FRAC_PI_4, FRAC_PI_2, PI, TAU,
        // The ends of `exp`, `sinh` and `cosh` in `f32`, and then in `f64`.
        88.722, 88.722_839, 89.415_985, 103.972_08,
        709.782_712_893_384, 710.475_860_073_943_9, 745.133_219_101_941_1,
        1e22, f32::EPSILON as f64, f32::MIN_POSITIVE as f64, f32::MAX as f64,
        f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN,
    ]
};

/// Defines `$digest`, which folds a function's results for every pair of edges and for the seeded inputs.
macro_rules! digest {
    ($digest:ident, $float:ident, $bits:ident) => {
        fn $digest(function: fn($float, $float) -> $float) -> u64 {
            let mut digest = 0_u64;
            let mut add = |result: $float| {
                // The bits of a NaN are not promised.
                let bits = if result.is_nan() {
                    $bits::MAX
                } else {
                    result.to_bits()
                };
                digest = Rng::new(digest ^ u64::from(bits)).next_u64();
            };

            let mut edges = Vec::new();
            for edge in EDGES {
                let edge = edge as $float;
                for near in [edge.next_down(), edge, edge.next_up()] {
                    edges.extend([near, -near]);
                }
            }
            for &first in &edges {
                for &second in &edges {
                    add(function(first, second));
                }
            }

            let mut rng = Rng::new(1);
            for round in 0..SEEDED {
                let mut draw = || match round % 4 {
                    0 => rng.range(-1.0..1.0),
                    1 => rng.range(-10.0..10.0),
                    2 => rng.range(-800.0..800.0),
                    _ => $float::from_bits(rng.next_u64() as $bits),
                };
                add(function(draw(), draw()));
            }
            digest
        }
    };
}

digest!(digest_f32, f32, u32);
digest!(digest_f64, f64, u64);

/// A function in both widths, with their digests. A function of one argument ignores the second.
struct Pin {
    name: &'static str,
    single: fn(f32, f32) -> f32,
    double: fn(f64, f64) -> f64,
    digests: [u64; 2],
}

macro_rules! pins {
    ($($name:ident($x:ident $(, $y:ident)?) $single:literal $double:literal;)*) => {
        &[$(Pin {
            name: stringify!($name),
            single: pins!(@call $name $($y)?),
            double: pins!(@call $name $($y)?),
            digests: [$single, $double],
        }),*]
    };
    (@call $name:ident) => { |x, _| math::$name(x) };
    (@call $name:ident $y:ident) => { math::$name };
}

const PINS: &[Pin] = pins! {
    sin(x) 0xc4c16561ecf4a7ae 0x25a2c66febf318b5;
    cos(x) 0x232fbf716845f483 0x09c3a1a2bb94b71a;
    tan(x) 0xbda15663dbc0cc66 0x35f348325cc5d1a0;
    asin(x) 0x83039f8b65c55e74 0xee042ad0cd08dda9;
    acos(x) 0xeca22a21e7d24c21 0x8ef65ff4aeffd62a;
    atan(x) 0x00305876c5c92efc 0xa0825ec6cc9118bd;
    atan2(y, x) 0x1e7f442a44d314f9 0x67291cd32b45d47d;
    sinh(x) 0x4186806f5a1ecf9f 0x6041816df83f8490;
    cosh(x) 0x75f2a332cda1592b 0x26e5defc585ef9a6;
    tanh(x) 0x3a81be06c2435d23 0x7951c8a7a32e89b5;
    exp(x) 0x5a6461d3f3db84d9 0x48736a05aabe8cc2;
    ln(x) 0xc096d3eb0d214c23 0x2218a57cf8e63d3f;
    log2(x) 0xb6c4547c1677585e 0x471a9a99ec54fda4;
    log10(x) 0xb470f3b1a904692f 0x479aeaad3b1cb5fd;
    pow(x, y) 0xbec6a9c91fdabb87 0x767b8b6b7e57a83c;
    cbrt(x) 0x96cd381c415bd76d 0x6c90aa1759639e30;
    hypot(x, y) 0x3a69d18f0e8d3cdd 0x37f9422a02a53cc3;
    min(x, y) 0xcd18bea80beacc22 0x03d1e58858db646d;
    max(x, y) 0x44461dd4e5e9aaf2 0x1cd940274f11eade;
};

/// A line for each function whose results are not the pinned ones, with the digests that it reached.
pub fn changed_functions() -> Vec<String> {
    let mut changed = Vec::new();
    for pin in PINS {
        let (single, double) = (digest_f32(pin.single), digest_f64(pin.double));
        if [single, double] != pin.digests {
            changed.push(format!("{} {single:#018x} {double:#018x}", pin.name));
        }
    }
    changed
}

#[test]
fn every_function_gives_its_pinned_bits() {
    let changed = changed_functions();
    assert!(changed.is_empty(), "these changed:\n{}", changed.join("\n"));
}
