//! Save format 1: a self-describing binary encoding of serde's data model. Nothing here may ever change.
//!
//! # Primitives
//!
//! - *varint*: a `u64` in groups of seven bits, lowest first, with the high bit set on all bytes but the last.
//!   Only the shortest form is valid.
//! - *word*: a `u64` as eight little-endian bytes.
//! - *bytes*: a varint length, then that many bytes. *text* is bytes that hold UTF-8.
//!
//! # Sections
//!
//! A section is *bytes* that hold a shape table and then a body. The table is a varint count of shapes. A shape is a
//! varint count of names, then each name as text; its id is its place in the table. Shapes are listed once each, in
//! order of first use, where a struct counts as used at its end. The body is whatever values and primitives its writer chose.
//!
//! # Values
//!
//! | Tag | Name | Followed by | Stands for |
//! |---|---|---|---|
//! | 0 | `NULL` | | `()`, a unit struct, `None` |
//! | 1, 2 | `FALSE`, `TRUE` | | `bool` |
//! | 3 | `UINT` | varint `n` | an integer of any type, from 0 to `u64::MAX` |
//! | 4 | `NEGATIVE` | varint `-1 - n` | an integer from `i64::MIN` to -1 |
//! | 5, 6 | `U128`, `I128` | 16 little-endian bytes | an integer above or below those ranges |
//! | 7, 8 | `F32`, `F64` | 4 or 8 little-endian bytes | a float, bit for bit |
//! | 9 | `TEXT` | text | a string or a `char` |
//! | 10 | `BYTES` | bytes | a byte string |
//! | 11 | `ENTITY` | varint of its bits | an entity |
//! | 12 | `LIST` | varint count, the items | a sequence, tuple or tuple struct |
//! | 13 | `SET` | the same | a `HashSet`: the order means nothing |
//! | 14 | `MAP` | varint count, each key and its value | a map, in the order in which it iterates |
//! | 15 | `STRUCT` | varint shape id, a value for each name | a struct, without its skipped fields |
//! | 16 | `VARIANT` | the same | an enum variant with data |
//! | 17 | `NAME` | varint id of a one-name shape | a unit variant |
//!
//! A `VARIANT`'s shape is the variant's name, and its one value is the newtype's content, a `LIST` or a `STRUCT`.
//! For internally and adjacently tagged enums, the shape lists the tag and the fields instead.
//!
//! A newtype struct is its content. `Some(x)` is `x`, unless `x` is *null-like*: then it is the `MAP` from the `TEXT`
//! `$some` to `x`. Null-like are `NULL` and that very wrapper around something null-like.
//!
//! Types see the format as human-readable. That keeps an address or a UUID a string in data files, and it is the only
//! choice that serde's buffering for `flatten` and `untagged` reads back.
//!
//! # Limits
//!
//! Every value takes a byte at least, so a count above the number of bytes that remain is invalid. See also
//! [`MAX_DEPTH`] and [`MAX_NAME_LEN`].

use std::any::type_name;
use std::collections::HashSet;

/// How deep values may nest. `Some` and newtypes count as levels, because a type can recurse through them alone.
pub(crate) const MAX_DEPTH: usize = 128;

/// The longest field or variant name, in bytes. It bounds what a two-byte reference to a shape can expand to.
pub(crate) const MAX_NAME_LEN: usize = 128;

pub(super) mod tag {
    pub const NULL: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    pub const UINT: u8 = 3;
    pub const NEGATIVE: u8 = 4;
    pub const U128: u8 = 5;
    pub const I128: u8 = 6;
    pub const F32: u8 = 7;
    pub const F64: u8 = 8;
    pub const TEXT: u8 = 9;
    pub const BYTES: u8 = 10;
    pub const ENTITY: u8 = 11;
    pub const LIST: u8 = 12;
    pub const SET: u8 = 13;
    pub const MAP: u8 = 14;
    pub const STRUCT: u8 = 15;
    pub const VARIANT: u8 = 16;
    pub const NAME: u8 = 17;
}

/// The key of the wrapper that tells `Some(None)` from `None`.
pub(super) const SOME_KEY: &str = "$some";

/// That wrapper's bytes, up to its content.
pub(super) const SOME_PREFIX: &[u8] = &[tag::MAP, 1, tag::TEXT, 5, b'$', b's', b'o', b'm', b'e'];

/// Whether the value that `bytes` start with is null-like.
#[inline]
pub(super) fn is_null_like(mut bytes: &[u8]) -> bool {
    // More wrappers than this are too deep to read anyway.
    for _ in 0..=MAX_DEPTH {
        match bytes.strip_prefix(SOME_PREFIX) {
            Some(content) => bytes = content,
            None => break,
        }
    }
    bytes.first() == Some(&tag::NULL)
}

#[inline]
pub(super) fn put_varint(out: &mut Vec<u8>, mut n: u64) {
    while n >= 0x80 {
        out.push(n as u8 | 0x80);
        n >>= 7;
    }
    out.push(n as u8);
}

#[inline]
pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Whether `I` is a reference to std's `HashSet`, which serde presents as an ordinary sequence.
///
/// Both names are constants, so an optimised build decides this at compile time.
#[inline(always)]
pub(super) fn is_hash_set<I>() -> bool {
    let sample = type_name::<&HashSet<u8, u8>>().as_bytes();
    let path = &sample[..sample.len() - "u8, u8>".len()];
    type_name::<I>().as_bytes().starts_with(path)
}
