//! Takes figures from a run to the manual's page, with a memory row so that nothing is timed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const HEADER: &str = "row,ours,best_other,its_value,ratio,peers\n";
const OLD_ROWS: &str = "dense-10k,1 ns,old,7 ns,7.0,old\nmemory-groups,1 MB,old,9 MB,9.0,old\n";
const PAGE: &str = "Before.\n<!-- results: start -->\nStale.\n<!-- results: end -->\nAfter.\n";

/// A new folder with a page, and the same old figures under both sets of flags.
fn checkout(name: &str, page: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&root);
    fs::create_dir_all(root.join("docs")).unwrap();
    fs::create_dir(root.join("results")).unwrap();
    fs::write(root.join("docs/performance.md"), page).unwrap();
    for file in ["results/default.csv", "results/x86-64-v3.csv"] {
        fs::write(root.join(file), [HEADER, OLD_ROWS].concat()).unwrap();
    }
    root
}

fn bench(root: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rankfile-bench"));
    command.current_dir(root).args(arguments).output().unwrap()
}

fn read(root: &Path, file: &str) -> String {
    fs::read_to_string(root.join(file)).unwrap()
}

#[test]
fn a_filtered_run_changes_only_its_rows_of_the_page() {
    let root = checkout("filtered", PAGE);
    assert!(bench(&root, &["memory-groups", "--report", "results"]).status.success());
    assert!(bench(&root, &["--publish", "results"]).status.success());

    let page = read(&root, "docs/performance.md");
    assert!(
        page.starts_with("Before.\n<!-- results: start -->\n") && page.ends_with("<!-- results: end -->\nAfter.\n")
    );
    assert!(!page.contains("Stale."));
    assert!(page.contains("| dense-10k | 1 ns | old | 7 ns | 7.00 | 7.00 | old | old |"));
    let measured = page.lines().find(|line| line.starts_with("| memory-groups")).unwrap();
    assert!(
        measured.contains("hecs") && measured.matches("| 9.00 |").count() == 1,
        "{measured}"
    );
    assert!(read(&root, "docs/ratios.svg").contains("memory-groups"));
}

#[test]
fn a_page_is_left_alone_when_it_cannot_be_published() {
    let unmarked = "<!-- results: start -->\nProse.\n";
    for (page, folder, complaint) in [
        (unmarked, "results", "no place for the tables"),
        (PAGE, "misspelt", "holds no figures"),
    ] {
        let root = checkout("refused", page);
        let Output { status, stderr, .. } = bench(&root, &["--publish", folder]);
        assert!(!status.success() && String::from_utf8_lossy(&stderr).contains(complaint));
        assert_eq!(read(&root, "docs/performance.md"), page);
    }
}
