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
page!(large_state, "docs/large-state.md");
page!(fragments, "docs/fragments.md");
page!(tutorial, "docs/tutorial.md");
page!(guarantees, "docs/guarantees.md");
page!(queries, "docs/queries.md");
page!(descriptors, "docs/descriptors.md");
page!(links, "docs/links.md");
page!(space, "docs/space.md");
page!(choosing, "docs/choosing.md");
page!(observers_and_commands, "docs/observers-and-commands.md");
page!(systems, "docs/systems.md");
page!(parts, "docs/parts.md");
page!(scripts, "docs/scripts.md");
page!(rhai, "docs/rhai.md");
page!(modelling, "docs/modelling.md");
page!(coming_from, "docs/coming-from.md");
page!(rollback, "docs/rollback.md");
page!(drawing, "docs/drawing.md");
page!(files, "docs/files.md");
page!(experiments, "docs/experiments.md");
page!(cli, "docs/cli.md");
page!(relay, "docs/relay.md");
