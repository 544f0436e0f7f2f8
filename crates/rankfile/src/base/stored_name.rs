//! The library's own names, which start with `$`. Saves and checksums hold them, so their spelling is part of
//! format 1. They are printed and parsed here, and nowhere else.

use std::fmt;

use super::name::Name;

const RESERVED: char = '$';
const DISABLED: &str = "$disabled";
const GROUP: &str = "$group";
const CHILD_NAME: &str = "$child_name";
const SCRIPTS: &str = "$scripts";
const ANCESTOR: &str = "$is:";
const UNSEEN_CHANGES: &str = "$changed:";
const LINK_ORDER: &str = "$order:";
const TORUS: &str = "$torus:";
const EVENT_LOG: &str = "$events:";
const MEMORY: &str = "$memory:";
const CLUSTERED: &str = "$clustered:";
const CONDITION: &str = "$if";

/// The section that counts each plugin's migrations.
pub(crate) const PLUGIN_MIGRATIONS: StoredName<'_> = StoredName::Other("migrations");

/// The resource that holds the parameters' values.
pub(crate) const PARAMS: StoredName<'_> = StoredName::Other("params");
/// The resource whose presence makes a world strict.
pub(crate) const STRICT: StoredName<'_> = StoredName::Other("strict");
/// The resource that holds the events which files declare.
pub(crate) const SENT_EVENTS: StoredName<'_> = StoredName::Other("sent");

/// What a column, a resource or a section of a save is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StoredName<'a> {
    /// A user's component or resource.
    Plain(&'a str),
    /// The column of disabled entities.
    Disabled,
    /// The column of each entity's group.
    Group,
    /// The column of the names that descriptors have given to children.
    ChildName,
    /// The section of scripts.
    Scripts,
    /// The column of the entities built from a descriptor.
    Ancestor(&'a str),
    /// The column of the entities whose change to a component a system has yet to see.
    UnseenChanges { system: &'a str, component: &'a str },
    /// The column of each holder's rank among those of an ordered link.
    LinkOrder(&'a str),
    /// The resource that holds the size of a spatial component's torus.
    Torus(&'a str),
    /// The resource that holds an event's log.
    EventLog(&'a str),
    /// The resource that holds a system's memory. A second memory of one system has the number 2, and so on.
    Memory { system: &'a str, number: Option<u8> },
    /// Anything else of the library's, without its `$`.
    Other(&'a str),
}

impl<'a> StoredName<'a> {
    /// Reads a name. The component of `UnseenChanges` is taken to hold no colon; see `parse_knowing`.
    pub fn parse(text: &'a str) -> Self {
        Self::parse_knowing(text, |_| false)
    }

    /// Reads a name. In `SYSTEM:COMPONENT` either side may hold a colon, and `is_component` finds the right one.
    pub fn parse_knowing(text: &'a str, is_component: impl Fn(&str) -> bool) -> Self {
        if let Some(descriptor) = text.strip_prefix(ANCESTOR) {
            return Self::Ancestor(descriptor);
        }
        if let Some(link) = text.strip_prefix(LINK_ORDER) {
            return Self::LinkOrder(link);
        }
        if let Some(component) = text.strip_prefix(TORUS) {
            return Self::Torus(component);
        }
        if let Some(event) = text.strip_prefix(EVENT_LOG) {
            return Self::EventLog(event);
        }
        if let Some(rest) = text.strip_prefix(MEMORY) {
            let numbered = rest.rsplit_once('#');
            return match numbered.and_then(|(system, number)| Some((system, number.parse().ok()?))) {
                Some((system, number)) => Self::Memory {
                    system,
                    number: Some(number),
                },
                None => Self::Memory {
                    system: rest,
                    number: None,
                },
            };
        }
        if let Some(rest) = text.strip_prefix(UNSEEN_CHANGES) {
            // The bound keeps a name made of colons from taking quadratic time.
            let mut splits = rest
                .match_indices(':')
                .take(16)
                .map(|(at, _)| (&rest[..at], &rest[at + 1..]));
            let known = splits.find(|&(_, component)| is_component(component));
            if let Some((system, component)) = known.or(rest.rsplit_once(':')) {
                return Self::UnseenChanges { system, component };
            }
        }
        match text {
            DISABLED => Self::Disabled,
            GROUP => Self::Group,
            CHILD_NAME => Self::ChildName,
            SCRIPTS => Self::Scripts,
            _ => text.strip_prefix(RESERVED).map_or(Self::Plain(text), Self::Other),
        }
    }

    /// For a list that a dump shows one item to a line: what each is called.
    pub fn noun_of_items(self) -> Option<&'static str> {
        (self == Self::Scripts).then_some("script")
    }

    pub fn intern(self) -> Name {
        Name::new(&self.to_string())
    }

    /// The name of the local counterpart, which a presentation system has in place of state.
    pub fn intern_local(self) -> Name {
        Name::new(&format!("{RESERVED}local:{self}"))
    }
}

impl fmt::Display for StoredName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Plain(name) => f.write_str(name),
            Self::Disabled => f.write_str(DISABLED),
            Self::Group => f.write_str(GROUP),
            Self::ChildName => f.write_str(CHILD_NAME),
            Self::Scripts => f.write_str(SCRIPTS),
            Self::Ancestor(descriptor) => write!(f, "{ANCESTOR}{descriptor}"),
            Self::UnseenChanges { system, component } => write!(f, "{UNSEEN_CHANGES}{system}:{component}"),
            Self::LinkOrder(link) => write!(f, "{LINK_ORDER}{link}"),
            Self::Torus(component) => write!(f, "{TORUS}{component}"),
            Self::EventLog(event) => write!(f, "{EVENT_LOG}{event}"),
            Self::Memory { system, number: None } => write!(f, "{MEMORY}{system}"),
            Self::Memory {
                system,
                number: Some(number),
            } => write!(f, "{MEMORY}{system}#{number}"),
            Self::Other(name) => write!(f, "{RESERVED}{name}"),
        }
    }
}

/// Whether a name is the library's own.
pub(crate) fn is_reserved(name: &str) -> bool {
    name.starts_with(RESERVED)
}

/// A name as people are shown it: without the mark of the library's own.
pub(crate) fn unmarked(name: &str) -> &str {
    name.strip_prefix(RESERVED).unwrap_or(name)
}

/// The descriptor in the name of an ancestor's column.
#[inline]
pub(crate) fn descriptor_of(ancestor: &str) -> &str {
    &ancestor[ANCESTOR.len()..]
}

/// What stands for a system's name in the state of one of its run conditions. Those that keep state count from 1.
pub(crate) struct StoredCondition<'a> {
    pub system: &'a str,
    pub number: u32,
}

impl<'a> StoredCondition<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (number, system) = text.strip_prefix(CONDITION)?.split_once(':')?;
        let number = number.parse().ok()?;
        Some(Self { system, number })
    }

    pub fn intern(self) -> Name {
        Name::new(&format!("{CONDITION}{}:{}", self.number, self.system))
    }
}

/// A group's handle as a save holds it. A leading `$` is doubled, so that no name can pass for the clustered mark.
pub(crate) struct StoredGroup<'a> {
    pub name: &'a str,
    pub clustered: bool,
}

impl<'a> StoredGroup<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.strip_prefix(CLUSTERED) {
            Some(name) => Self { name, clustered: true },
            None => Self {
                name: unmarked(text),
                clustered: false,
            },
        }
    }

    /// Whether it is written as its bare name.
    pub fn is_plain(&self) -> bool {
        !self.clustered && !is_reserved(self.name)
    }
}

impl fmt::Display for StoredGroup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.clustered {
            f.write_str(CLUSTERED)?;
        } else if is_reserved(self.name) {
            write!(f, "{RESERVED}")?;
        }
        f.write_str(self.name)
    }
}
