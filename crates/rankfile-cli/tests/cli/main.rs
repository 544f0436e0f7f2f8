//! The `rankfile` program, through its real binary.

mod inspect;
mod library;
mod play;
mod sweep;
mod tables;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const WALKERS: &str = r#"
[params]
step = { default = 1, min = 0, max = 100 }
noise = { default = 0, min = 0, max = 1000 }
goal = 1000000
label = "plain"

[run]
stop_when = 'query("Walker")[0].get("Walker", "x") >= goal'

[report]
x = 'query("Walker")[0].get("Walker", "x")'
name = 'label'

[component.Walker]
x = "int"
at = "vec2"

[component.Tired]

[descriptor.Person]
components.Walker = { at = [1, 2] }
scripts = ["walk"]

[[spawn]]
descriptor = "Person"
count = 3
"#;

const WALK: &str = r#"fn update(dt) {
    if param("step") == 13 && tick() == 1 { me().get("Walker").misspelt; }
    me().set("Walker", "x", me().get("Walker", "x") + param("step") + random(0..param("noise") + 1));
}"#;

/// A scratch folder in which commands run.
struct Desk(TempDir);

#[derive(Debug)]
struct Outcome {
    code: i32,
    out: String,
    err: String,
}

impl Desk {
    /// With these files in the folder `game`.
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::create_dir(desk.0.path().join("game")).unwrap();
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    /// With the project that `new` creates.
    fn new_game() -> Self {
        let desk = Self::with(&[]);
        desk.ok("new game");
        desk
    }

    /// With three walkers, whose `x` grows by `step` in each tick, and by up to `noise` more.
    fn walkers() -> Self {
        Self::with(&[("a.toml", WALKERS), ("walk.rhai", WALK)])
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    /// Saves a file of the project as editors do, by renaming.
    fn write(&self, name: &str, text: &str) {
        let temporary = self.0.path().join("edit");
        fs::write(&temporary, text).unwrap();
        fs::rename(temporary, self.0.path().join("game").join(name)).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rankfile"));
        command
            .args(line.split(' '))
            .current_dir(self.0.path())
            .env("NO_COLOR", "1");
        command
    }

    /// Whatever a command prints holds no control character but line breaks and tabs.
    #[track_caller]
    fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            !out.chars()
                .chain(err.chars())
                .any(|c| c.is_control() && !"\n\t".contains(c)),
            "{out:?} {err:?}"
        );
        Outcome {
            code: output.status.code().unwrap(),
            out,
            err,
        }
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.code, 0, "{}", outcome.err);
        outcome.out
    }

    #[track_caller]
    fn fails(&self, line: &str, code: i32, part: &str) {
        let outcome = self.run(line);
        assert!(
            outcome.code == code && outcome.err.contains(part) && outcome.out.is_empty(),
            "{outcome:#?}"
        );
    }
}
