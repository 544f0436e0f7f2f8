//! What writing a save does to the file that was there.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use rankfile::{Error, Save, World};

#[test]
fn links_and_modes_are_kept_and_nothing_else_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let save = World::new().save().unwrap();
    symlink("middle", path("link")).unwrap();
    symlink("real", path("middle")).unwrap();

    // The first write makes the file that the links lead to.
    save.write(path("link")).unwrap();
    fs::write(path("real"), "older").unwrap();
    fs::set_permissions(path("real"), fs::Permissions::from_mode(0o600)).unwrap();
    save.write(path("link")).unwrap();

    assert!(path("link").is_symlink() && path("middle").is_symlink());
    assert_eq!(Save::read(path("real")).unwrap().as_bytes(), save.as_bytes());
    assert_eq!(path("real").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn a_failed_write_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let save = World::new().save().unwrap();
    symlink("loop", path("loop")).unwrap();
    fs::create_dir(path("folder")).unwrap();
    for name in ["loop", "folder"] {
        assert!(matches!(save.write(path(name)), Err(Error::Io { .. })));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
