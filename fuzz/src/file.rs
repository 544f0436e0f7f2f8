//! The framing of saves, fragments and replays. Blind mutation breaks a checksum or a length nearly every
//! time, so both are mended here, and the fuzzer reaches what lies behind them.

use rankfile::Rng;

pub const SAVE: &[u8; 8] = b"RANKSAVE";
pub const FRAGMENT: &[u8; 8] = b"RANKFRAG";
pub const REPLAY: &[u8; 8] = b"RANKPLAY";

fn payload(file: &[u8]) -> &[u8] {
    file.get(20..file.len().saturating_sub(16)).unwrap_or_default()
}

fn seal(magic: &[u8; 8], payload: &[u8]) -> Vec<u8> {
    let mut file = [
        &magic[..],
        &1u32.to_le_bytes(),
        &(payload.len() as u64).to_le_bytes(),
        payload,
    ]
    .concat();
    file.extend(xxhash_rust::xxh3::xxh3_128(&file).to_le_bytes());
    file
}

/// The same payload, with a right header and checksum.
pub fn reseal(magic: &[u8; 8], file: &[u8]) -> Vec<u8> {
    seal(magic, payload(file))
}

/// Splits off bytes that stand behind their length.
fn take<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (digits, rest) = input.split_at(input.iter().take(4).position(|&byte| byte < 0x80)? + 1);
    let length = digits
        .iter()
        .rfold(0, |length, digit| length << 7 | usize::from(digit & 0x7f));
    let bytes;
    (bytes, *input) = rest.split_at_checked(length)?;
    Some(bytes)
}

fn framed(bytes: &[u8]) -> Vec<u8> {
    let (mut out, mut length) = (Vec::new(), bytes.len());
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    [&out, &[length as u8][..], bytes].concat()
}

fn mutated(bytes: &[u8]) -> Vec<u8> {
    let mut room = [bytes, &[0; 64]].concat();
    let length = libfuzzer_sys::fuzzer_mutate(&mut room, bytes.len(), bytes.len() + 64);
    room.truncate(length);
    room
}

/// A save with one section changed.
pub fn mutate_save(file: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    mutate_section(SAVE, file, rng)
}

/// A fragment with one section changed.
pub fn mutate_fragment(file: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    mutate_section(FRAGMENT, file, rng)
}

fn mutate_section(magic: &[u8; 8], file: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut rest = payload(file);
    let sections: Vec<_> = std::iter::from_fn(|| take(&mut rest)).collect();
    let chosen = (!sections.is_empty()).then(|| rng.below(sections.len() as u64) as usize)?;
    let rewrite = |(at, section): (usize, &[u8])| {
        if at == chosen {
            framed(&mutated(section))
        } else {
            framed(section)
        }
    };
    Some(seal(
        magic,
        &sections.into_iter().enumerate().flat_map(rewrite).collect::<Vec<_>>(),
    ))
}

/// A replay with a change to its first state, or to its projects and ticks.
pub fn mutate_replay(file: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    // Its one section has an empty table of shapes.
    let mut rest = take(&mut payload(file))?.strip_prefix(&[0])?;
    let start = take(&mut rest)?;
    let (start, rest) = if rng.chance(0.3) {
        (mutate_save(start, rng)?, rest.into())
    } else {
        (start.into(), mutated(rest))
    };
    Some(seal(REPLAY, &framed(&[vec![0], framed(&start), rest].concat())))
}

/// The body of a libFuzzer mutator. One change in eight is blind, to try the framing itself.
pub fn mutate(
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    change: fn(&[u8], &mut Rng) -> Option<Vec<u8>>,
) -> usize {
    let mut rng = Rng::new(seed.into());
    match rng.chance(0.875).then(|| change(&data[..size], &mut rng)).flatten() {
        Some(file) if file.len() <= max_size => {
            data[..file.len()].copy_from_slice(&file);
            file.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}
