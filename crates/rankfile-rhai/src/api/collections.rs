//! Stand-ins for those of Rhai's functions that can panic, hang, allocate past the limits before they are
//! checked, or depend on the standard library's way of sorting.

use std::cmp::Ordering;

use rankfile::Entity;
use rhai::{
    Array, Dynamic, EvalAltResult, FnPtr, FuncRegistration, ImmutableString, Module, NativeCallContext, Position,
};

use crate::data::Size;
use crate::limits;
use crate::{Fallible, meter};

fn too_large() -> Box<EvalAltResult> {
    EvalAltResult::ErrorDataTooLarge(String::new(), Position::NONE).into()
}

/// A stable merge sort. Unlike the standard one, its comparisons are fixed, and need not be a total order.
fn merge_sort(items: &[Dynamic], compare: &mut dyn FnMut(&Dynamic, &Dynamic) -> Fallible<Ordering>) -> Fallible<Array> {
    if items.len() < 2 {
        return Ok(items.to_vec());
    }
    meter::spend(items.len() as u64 / 4);
    let (left, right) = items.split_at(items.len() / 2);
    let mut left = merge_sort(left, compare)?.into_iter().peekable();
    let mut right = merge_sort(right, compare)?.into_iter().peekable();
    let mut merged = Array::with_capacity(items.len());
    while let (Some(a), Some(b)) = (left.peek(), right.peek()) {
        let smaller = if compare(a, b)?.is_gt() { &mut right } else { &mut left };
        merged.extend(smaller.next());
    }
    merged.extend(left.chain(right));
    Ok(merged)
}

fn natural(a: &Dynamic, b: &Dynamic) -> Fallible<Ordering> {
    fn both<T: Ord + Clone + 'static>(a: &Dynamic, b: &Dynamic) -> Option<Ordering> {
        Some(T::cmp(&*a.read_lock()?, &*b.read_lock()?))
    }
    let number = |value: &Dynamic| value.as_float().or_else(|_| value.as_int().map(|n| n as f64)).ok();
    let order = both::<i64>(a, b)
        .or_else(|| number(a)?.partial_cmp(&number(b)?))
        .or_else(|| both::<ImmutableString>(a, b))
        .or_else(|| both::<Entity>(a, b))
        .or_else(|| both::<char>(a, b))
        .or_else(|| both::<bool>(a, b));
    Ok(
        order
            .ok_or("these items have no order: sort numbers other than NaN, strings or entities, or pass a closure")?,
    )
}

fn sorted_by(context: &NativeCallContext, items: &[Dynamic], comparer: &FnPtr) -> Fallible<Array> {
    merge_sort(items, &mut |a, b| {
        let answer: Dynamic = comparer.call_within_context(context, (a.clone(), b.clone()))?;
        let order = if let Ok(is_first) = answer.as_bool() {
            Some(if is_first { Ordering::Less } else { Ordering::Greater })
        } else if let Ok(int) = answer.as_int() {
            Some(int.cmp(&0))
        } else {
            answer.as_float().ok().and_then(|float| float.partial_cmp(&0.0))
        };
        Ok(order.ok_or("a comparison must give a number other than NaN, or a boolean")?)
    })
}

fn replace(text: &mut ImmutableString, old: &str, new: &str) -> Fallible<()> {
    let count = text.matches(old).count() as u64;
    if text.len() as u64 - count * old.len() as u64 + count * new.len() as u64 > limits::text_bytes() as u64 {
        return Err(too_large());
    }
    *text = text.replace(old, new).into();
    Ok(())
}

fn pad_text(text: &mut ImmutableString, length: i64, padding: &str) -> Fallible<()> {
    if length > limits::text_bytes() as i64 {
        return Err(too_large());
    }
    let missing = (length.max(0) as usize).saturating_sub(text.chars().count());
    text.make_mut().extend(padding.chars().cycle().take(missing));
    Ok(())
}

fn pad_array(items: &mut Array, length: i64, item: Dynamic) -> Fallible<()> {
    if length > limits::items() as i64 {
        return Err(too_large());
    }
    let mut size = Size::default();
    while (items.len() as i64) < length {
        size.add(&item).map_err(|_| too_large())?;
        items.push(item.clone());
    }
    Ok(())
}

/// Rhai's `map` and `zip` gather every result before any is measured.
fn gather(results: impl Iterator<Item = Fallible<Dynamic>>) -> Fallible<Array> {
    let mut size = Size::default();
    let mut items = Array::new();
    for result in results {
        let item = result?;
        size.add(&item).map_err(|_| too_large())?;
        items.push(item);
    }
    Ok(items)
}

pub(super) fn register(module: &mut Module) {
    let changing = |name: &str| FuncRegistration::new(name).with_purity(false);
    let descending = |items: &[Dynamic]| merge_sort(items, &mut |a, b| natural(b, a));
    for name in ["sort", "sort_by"] {
        changing(name).set_into_module(
            module,
            |context: NativeCallContext, items: &mut Array, comparer: FnPtr| {
                sorted_by(&context, items, &comparer).map(|sorted| *items = sorted)
            },
        );
    }
    for name in ["order", "order_by"] {
        functions! { module:
            name => |context: NativeCallContext, items: &mut Array, by: FnPtr| sorted_by(&context, items, &by);
        }
    }
    changing("sort").set_into_module(module, |items: &mut Array| {
        merge_sort(items, &mut natural).map(|it| *items = it)
    });
    changing("sort_desc").set_into_module(module, move |items: &mut Array| descending(items).map(|it| *items = it));
    changing("replace").set_into_module(module, replace);
    changing("replace").set_into_module(module, |text: &mut ImmutableString, old: char, new: &str| {
        replace(text, &old.to_string(), new)
    });
    changing("pad").set_into_module(module, pad_text);
    changing("pad").set_into_module(module, pad_array);
    functions! { module:
        "order" => |items: &mut Array| merge_sort(items, &mut natural);
        "order_desc" => move |items: &mut Array| descending(items);
        "map" => |context: NativeCallContext, items: &mut Array, f: FnPtr| {
            gather(items.iter_mut().zip(0..).map(|(item, index): (_, i64)| {
                f.call_raw_with_extra_args("map", &context, Some(item), [], [index.into()], Some(0))
            }))
        };
        "zip" => |context: NativeCallContext, items: &mut Array, others: Array, f: FnPtr| {
            gather(items.iter().zip(others).zip(0..).map(|((item, other), index): (_, i64)| {
                f.call_raw_with_extra_args("zip", &context, None, [item.clone(), other], [index.into()], None)
            }))
        };
    }
}
