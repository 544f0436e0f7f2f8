//! Compiles and runs every Rust block of the README and the manual, as doctests.
#![forbid(unsafe_code)]

macro_rules! page {
    ($name:ident, $path:literal) => {
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    };
}

page!(readme, "README.md");
page!(saves, "docs/saves.md");
