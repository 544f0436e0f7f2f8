//! Compiles and runs the release's programs. As doctests, they are out of the reach of rustfmt and clippy.

macro_rules! program {
    ($name:ident, $path:literal) => {
        #[doc = concat!("```\n", include_str!(concat!("../programs/", $path)), "```")]
        mod $name {}
    };
}

program!(readme, "readme.rs");
program!(tutorial_1, "tutorial_1.rs");
program!(tutorial_2, "tutorial_2.rs");
program!(tutorial_3, "tutorial_3.rs");
program!(descriptors, "examples/descriptors.rs");
program!(groups, "examples/groups.rs");
program!(handhelds, "examples/handhelds.rs");
program!(observers, "examples/observers.rs");
program!(queries, "examples/queries.rs");
program!(rollback, "examples/rollback.rs");
program!(scripts, "examples/scripts.rs");
program!(systems, "examples/systems.rs");
program!(type_names, "examples/type_names.rs");

/// The one program that ends otherwise. To show a migration it first expects a load to fail for want of `register`,
/// though the type is derived in the same program. That failure was a fault, so the program stops at its `unwrap_err`.
#[doc = concat!(
    "```\nmod released {\n",
    include_str!("../programs/examples/saves.rs"),
    "pub fn run() { _ = main(); }\n}\n",
    "let panic = std::panic::catch_unwind(released::run).unwrap_err();\n",
    "assert!(panic.downcast_ref::<String>().unwrap().contains(\"`Result::unwrap_err()` on an `Ok` value\"));\n```",
)]
mod saves {}
