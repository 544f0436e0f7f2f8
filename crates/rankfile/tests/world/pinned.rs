//! Results that replays depend on. A change to any of them breaks every recorded game.

use rankfile::math;

use crate::common::*;

#[test]
fn the_generator_is_xoshiro256_plus_plus_seeded_by_splitmix64() {
    let mut rng = Rng::new(0);
    assert_eq!(
        [(); 3].map(|()| rng.next_u64()),
        [5987356902031041503, 7051070477665621255, 6633766593972829180]
    );
}

#[test]
fn each_way_to_draw_is_pinned() {
    let mut rng = Rng::new(42);
    assert_eq!(
        [10, 0, u64::MAX / 3 * 2].map(|bound| rng.below(bound)),
        [8, 0, 12099762610656987399]
    );
    assert_eq!(
        [rng.range(-5..5), rng.range(i64::MIN..i64::MAX), rng.range(7..7)],
        [2, 5414202205828049522, 7]
    );
    assert_eq!(
        (rng.next_f32().to_bits(), rng.next_f64().to_bits()),
        (0x3e005c60, 0x3fe35d29c0e1db19)
    );
    assert_eq!(rng.fork().next_u64(), 6628838353445777300);
    let drawn = (
        rng.range::<f32>(-1.0..3.0),
        rng.chance(0.5),
        rng.pick(&[1, 2, 3]),
        rng.pick::<u8>(&[]),
    );
    assert_eq!(format!("{drawn:?}"), "(2.7333884, false, Some(3), None)");
    assert_eq!(
        ["0v1", "0v2"].map(|entity| rng.for_entity(entity.parse().unwrap()).next_u64()),
        [256753902899623917, 8733796006252855405]
    );
}

#[test]
fn the_maths_is_right_and_its_bits_are_pinned() {
    let mut digests = Vec::new();
    macro_rules! check {
        ($($name:ident $std:ident($($arg:ident),*);)*) => {$({
            let (mut rng, mut digest) = (Rng::new(1), 0u64);
            for _ in 0..200 {
                $(let $arg = rng.next_f64();)*
                let (single, double) = (math::$name($($arg as f32),*), math::$name($($arg),*));
                assert!((double - f64::$std($($arg),*)).abs() < 1e-12, stringify!($name));
                assert!((single - f32::$std($($arg as f32),*)).abs() < 1e-5, stringify!($name));
                digest = (digest.rotate_left(7) ^ double.to_bits()).wrapping_mul(31) ^ u64::from(single.to_bits());
            }
            digests.push(format!("{}:{:08x}", stringify!($name), (digest ^ digest >> 32) as u32));
        })*};
    }
    check! {
        sin sin(x); cos cos(x); tan tan(x); asin asin(x); acos acos(x); atan atan(x); atan2 atan2(y, x);
        sinh sinh(x); cosh cosh(x); tanh tanh(x); exp exp(x); ln ln(x); log2 log2(x); log10 log10(x);
        pow powf(x, y); cbrt cbrt(x); hypot hypot(x, y);
    }
    assert_eq!(
        shown(digests),
        "sin:9bd40924 cos:5b1d27eb tan:b1b3a001 asin:100b3d92 acos:eef86cd9 atan:447270a9 atan2:a103c103 \
         sinh:c94c4ad0 cosh:501bcb73 tanh:84e3d8cd exp:882ac03f ln:ce14e64d log2:d4f3145f log10:666d510b \
         pow:04573581 cbrt:8389f8be hypot:705fabbb"
    );
}

#[test]
fn min_and_max_order_the_zeros_and_pass_over_nan() {
    macro_rules! check {
        ($float:ident) => {
            let ascending = [
                -$float::INFINITY,
                -1.0,
                -0.0,
                0.0,
                $float::from_bits(1),
                $float::INFINITY,
            ];
            for (i, &low) in ascending.iter().enumerate() {
                for &high in &ascending[i..] {
                    for (x, y) in [(low, high), (high, low)] {
                        assert_eq!(math::min(x, y).to_bits(), low.to_bits(), "min({x}, {y})");
                        assert_eq!(math::max(x, y).to_bits(), high.to_bits(), "max({x}, {y})");
                    }
                }
                for nan in [$float::NAN, -$float::NAN] {
                    for (x, y) in [(low, nan), (nan, low)] {
                        assert_eq!(math::min(x, y).to_bits(), low.to_bits(), "min({x}, {y})");
                        assert_eq!(math::max(x, y).to_bits(), low.to_bits(), "max({x}, {y})");
                    }
                }
            }
            assert!(math::min($float::NAN, $float::NAN).is_nan());
            assert!(math::max($float::NAN, $float::NAN).is_nan());
        };
    }
    check!(f32);
    check!(f64);
}

#[derive(Clone, Serialize, Deserialize)]
struct Idle(u8);

impl Script for Idle {
    fn update(&mut self, _: &mut ScriptContext, _: f32) {}
}

#[test]
fn placement_script_ids_and_the_checksum_are_pinned() {
    let (mut world, mut rng, mut live) = (World::new(), Rng::new(7), Vec::new());
    let mut last = Vec::new();
    for i in 0..2000 {
        let entity = match rng.below(4) {
            0 => world.spawn(unit(i)),
            1 => world.spawn_in(RED.clustered(), unit(i)),
            2 => world.spawn_in(BLUE, (Wide(i), Mark)),
            _ => world.spawn_named("Crate", Heat(i)).unwrap(),
        };
        last.push(format!("{entity}/{}", world.attach(entity, |_| Idle(i as u8)).unwrap()));
        live.push(entity);
        for _ in 0..if i % 500 == 499 { 300 } else { 0 } {
            world
                .despawn(live.swap_remove(rng.below(live.len() as u64) as usize))
                .unwrap();
        }
    }
    assert_eq!(
        shown(last.iter().skip(250).step_by(250)),
        "324v1/250v1 64v2/0v2 481v2/403v2 68v3/8v3 609v2/567v2 65v2/3v3 618v3/738v2"
    );
    assert_eq!(world.checksum().to_string(), "ef6df06c3f75b99e113e013515f530b0");
}
