//! The functions of a script that the world calls.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hook {
    Start,
    Update,
    Stop,
}

impl Hook {
    pub const ALL: [Self; 3] = [Self::Start, Self::Update, Self::Stop];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|hook| hook.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Update => "update",
            Self::Stop => "stop",
        }
    }

    pub fn parameters(self) -> &'static [&'static str] {
        match self {
            Self::Update => &["dt"],
            Self::Start | Self::Stop => &[],
        }
    }

    /// The hook whose name is close to `name`. This decides which files compile, and replays embed files, so
    /// unlike a suggestion it must never get stricter.
    pub fn resembling(name: &str) -> Option<Self> {
        let allowed = (name.chars().count() / 3).clamp(1, 2);
        let distance = |hook: &Self| strsim::osa_distance(&name.to_lowercase(), hook.name());
        Self::ALL
            .into_iter()
            .filter(|hook| hook.name().len().abs_diff(name.len()) <= 2 && distance(hook) <= allowed)
            .min_by_key(|hook| (distance(hook), hook.name()))
    }

    /// What to tell the author of a function that resembles this hook, and that nothing calls.
    pub fn advice_for(self, name: &str) -> String {
        let letters = |word: &str| {
            let mut letters: Vec<_> = word.to_lowercase().chars().collect();
            letters.sort_unstable();
            letters.dedup();
            letters
        };
        // `step`, `shop` and `smart` are words of their own, and their authors did not mean `stop` or `start`.
        if self == Self::Update || letters(name) == letters(self.name()) {
            format!("`{name}` is never called; did you mean the hook `{}`?", self.name())
        } else {
            format!(
                "`{name}` is never called: call it from a hook, or remove it. `fn update(dt)` runs in every tick, \
                 `fn start()` before the first and `fn stop()` after the last"
            )
        }
    }
}
