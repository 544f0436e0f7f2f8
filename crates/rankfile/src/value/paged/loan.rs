//! Lets access by name convert a value, and rebuild it, without converting the [`Paged`] arrays in it.
//!
//! Serde has no way to pass one along whole. So during a [`Loan`], each is put aside and written as a *ticket*: a map
//! from [`TICKET`] to its number. Items that are added to that map, under their indices, are written to the array when
//! the ticket is read.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use serde::Serialize;

use super::Paged;
use crate::value::{Value, ValueError};

pub(super) const TICKET: &str = "$ticket";
/// The step of a path that gives the number of items.
const LENGTH: &str = "$len";

trait AnyPaged: Any {
    fn whole(&self) -> Result<Value, ValueError>;
    /// What a step of a path leads to.
    fn part(&self, step: &str) -> Option<Result<Value, ValueError>>;
}

impl<T: Serialize + 'static> AnyPaged for Paged<T> {
    fn whole(&self) -> Result<Value, ValueError> {
        Value::of(self)
    }

    fn part(&self, step: &str) -> Option<Result<Value, ValueError>> {
        if step == LENGTH {
            return Some(Value::of(&self.len()));
        }
        self.get(step.parse().ok()?).map(Value::of)
    }
}

type Aside = Vec<Rc<dyn AnyPaged>>;

thread_local! {
    /// `None` unless a loan is open.
    static ASIDE: RefCell<Option<Aside>> = const { RefCell::new(None) };
}

/// If a loan is open: puts the array aside, and returns its number.
pub(super) fn put_aside<T: Serialize + 'static>(paged: &Paged<T>) -> Option<usize> {
    ASIDE.with_borrow_mut(|aside| {
        let aside = aside.as_mut()?;
        aside.push(Rc::new(paged.clone()));
        Some(aside.len() - 1)
    })
}

fn numbered(number: usize) -> Option<Rc<dyn AnyPaged>> {
    ASIDE.with_borrow(|aside| aside.as_ref()?.get(number).cloned())
}

pub(super) fn redeem<T: 'static>(number: usize) -> Option<Paged<T>> {
    (&*numbered(number)? as &dyn Any).downcast_ref().cloned()
}

fn number_on(ticket: &Value) -> Option<usize> {
    ticket.as_map()?.get(TICKET)?.as_int()?.try_into().ok()
}

/// It lasts, on this thread, until it is dropped. No code of the user's but serde's and `Clone` should run meanwhile.
pub(crate) struct Loan {
    outer: Option<Aside>,
}

impl Loan {
    pub fn open() -> Self {
        Self {
            outer: ASIDE.replace(Some(Vec::new())),
        }
    }

    /// Adds to the tickets along a path the items that it goes through.
    pub fn fetch_items(&self, mut value: &mut Value, path: &str) -> Result<(), ValueError> {
        if ASIDE.with_borrow(|aside| aside.as_ref().is_none_or(Vec::is_empty)) {
            return Ok(());
        }
        for step in path.split('.').filter(|step| !step.is_empty()) {
            if let Some(paged) = number_on(value).and_then(numbered) {
                match (paged.part(step), &mut *value) {
                    (Some(part), Value::Map(ticket)) => ticket.insert(step.into(), part?),
                    _ => {
                        return Err(ValueError::new(format_args!(
                            "the array has no item `{}`",
                            step.escape_debug()
                        )));
                    }
                };
            }
            let Some(next) = value.get_mut(step) else { break };
            value = next;
        }
        Ok(())
    }

    /// Ends the loan, and gives the value with its arrays in place of their tickets.
    pub fn close(self, mut value: Value) -> Result<Value, ValueError> {
        let aside = ASIDE.take().unwrap_or_default();
        if !aside.is_empty() {
            put_back(&mut value, &aside)?;
        }
        Ok(value)
    }
}

fn put_back(value: &mut Value, aside: &Aside) -> Result<(), ValueError> {
    if let Some(paged) = number_on(value).and_then(|number| aside.get(number)) {
        *value = paged.whole()?;
        return Ok(());
    }
    match value {
        Value::List(items) => items.iter_mut().try_for_each(|item| put_back(item, aside)),
        Value::Map(fields) => fields.values_mut().try_for_each(|field| put_back(field, aside)),
        _ => Ok(()),
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        drop(ASIDE.replace(self.outer.take()));
    }
}
