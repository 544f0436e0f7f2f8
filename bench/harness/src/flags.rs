//! The two sets of compiler flags under which the suite is run.

/// How every library in the process was compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flags {
    Default,
    /// `-C target-cpu=x86-64-v3`, which lets every library use AVX2.
    V3,
}

impl Flags {
    pub const ALL: [Self; 2] = [Self::Default, Self::V3];

    pub const OF_THIS_BUILD: Self = if cfg!(target_feature = "avx2") {
        Self::V3
    } else {
        Self::Default
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::V3 => "x86-64-v3",
        }
    }
}
