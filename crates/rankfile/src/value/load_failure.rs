//! The kinds of failure that end a load.

/// Why a save, a fragment, a replay or a snapshot is [`Error::Unreadable`](crate::Error::Unreadable).
///
/// ```
/// use rankfile::{Error, LoadFailure, Save};
///
/// let error = Save::from_bytes(b"RANKSAVE".to_vec()).unwrap_err();
/// assert!(matches!(error, Error::Unreadable { kind: LoadFailure::Damaged, .. }));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoadFailure {
    /// It is truncated, altered or malformed, or is another kind of file.
    Damaged,
    /// A newer release wrote it, or a program with more [`Migrations`](crate::Migrations).
    NewerFormat,
    /// It names a type or a system that this program lacks, or has more than one of.
    UnknownName,
    /// A migration refused a value, or made something that does not fit.
    FailedMigration,
    /// A value no longer fits its type, and no migration converts it.
    ChangedType,
    /// It needs a Cargo feature that this build lacks.
    Unsupported,
}
