//! The names that saves take from `std::any::type_name`, whose spelling a compiler is free to change.
//! If one changes, saves that hold such a name no longer load: mend `bare_name`, not this table.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::marker::PhantomData;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

/// Both a derived generic type and a script, which are the two that are named by the compiler.
#[derive(Event, Serialize, Deserialize)]
#[serde(bound = "")]
struct Of<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Clone for Of<T> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<T: ?Sized + 'static> Script for Of<T> {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
}

mod outer {
    pub mod inner {
        pub struct Deep;
        pub struct Borrowing<'a>(std::marker::PhantomData<&'a ()>);
        pub struct Mixed<'a, 'b, T>(std::marker::PhantomData<(&'a T, &'b T)>);
        pub struct Grid<const SIDE: i8, const WRAPS: bool, const MARK: char>;

        pub fn helper<T>() {}
    }
}

fn names<T: ?Sized + 'static>() -> [String; 2] {
    [<Of<T> as Event>::name(), <Of<T> as Script>::name()]
}

fn names_of<T: 'static>(_: T) -> [String; 2] {
    names::<T>()
}

/// Each name that is not spelt as pinned, with the pinned spelling.
pub fn changed_spellings() -> Vec<(String, &'static str)> {
    use outer::inner::{Borrowing, Deep, Grid, Mixed, helper};
    struct InFunction;

    let table = [
        (names::<u8>(), "Of<u8>"),
        (names::<Deep>(), "Of<Deep>"),
        (names::<InFunction>(), "Of<InFunction>"),
        (names::<Vec<Option<String>>>(), "Of<Vec<Option<String>>>"),
        (names::<BTreeMap<Entity, Deep>>(), "Of<BTreeMap<Entity, Deep>>"),
        (names::<HashMap<u8, Deep>>(), "Of<HashMap<u8, Deep>>"),
        (names::<()>(), "Of<()>"),
        (names::<(Deep,)>(), "Of<(Deep,)>"),
        (names::<(u8, (Deep, f32))>(), "Of<(u8, (Deep, f32))>"),
        (names::<[[Deep; 2]; 3]>(), "Of<[[Deep; 2]; 3]>"),
        (names::<Box<[Deep]>>(), "Of<Box<[Deep]>>"),
        (names::<Grid<-3, true, 'x'>>(), "Of<Grid<-3, true, 'x'>>"),
        (names::<&'static str>(), "Of<&str>"),
        (names::<&'static mut Deep>(), "Of<&mut Deep>"),
        (names::<Cow<'static, str>>(), "Of<Cow<str>>"),
        (names::<Borrowing<'static>>(), "Of<Borrowing>"),
        (names::<Mixed<'static, 'static, Deep>>(), "Of<Mixed<Deep>>"),
        (names::<dyn Debug + Send>(), "Of<dyn Debug + Send>"),
        (names::<fn(u8) -> Deep>(), "Of<fn(u8) -> Deep>"),
        (names::<fn(&u8)>(), "Of<fn(&'_ u8)>"),
        (names_of(helper::<Deep>), "Of<helper<Deep>>"),
        (names_of(|| ()), "Of<{{closure}}>"),
    ];
    let spellings = table
        .into_iter()
        .flat_map(|(names, pinned)| names.map(|name| (name, pinned)));
    spellings.filter(|(name, pinned)| name != pinned).collect()
}

#[test]
fn the_compiler_spells_names_as_pinned() {
    assert_eq!(changed_spellings(), []);
}
