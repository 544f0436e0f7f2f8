//! The counting allocator. Outside [`count`] it adds one load and one predictable branch to each call.
//!
//! The switch is per thread, so what other threads allocate meanwhile is not counted.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// Bytes allocated less bytes freed, while counting.
    static BALANCE: Cell<Option<isize>> = const { Cell::new(None) };
}

/// Adds to the count in progress, if any. For memory that does not pass through Rust's allocator.
#[inline]
pub fn record(bytes: isize) {
    if let Some(balance) = BALANCE.get() {
        BALANCE.set(Some(balance + bytes));
    }
}

/// Returns the result of `build`, and the bytes that it allocated and did not free.
pub fn count<T>(build: impl FnOnce() -> T) -> (T, usize) {
    BALANCE.set(Some(0));
    let value = build();
    let balance = BALANCE.take().expect("counts do not nest");
    (value, balance.max(0) as usize)
}

/// Leaves what `build` allocates out of the count: for a job's own bookkeeping, such as its list of handles.
pub fn uncounted<T>(build: impl FnOnce() -> T) -> T {
    let balance = BALANCE.take();
    let value = build();
    BALANCE.set(balance);
    value
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged, and `record` neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, ptr: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(size as isize - layout.size() as isize);
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.realloc(ptr, layout, size) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        record(-(layout.size() as isize));
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.dealloc(ptr, layout) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::hint::black_box;

    #[test]
    fn counts_only_what_is_kept() {
        let (_kept, bytes) = count(|| {
            drop(black_box(vec![1u8; 500]));
            let mut grown = black_box(vec![0u8; 10]);
            grown.reserve_exact(90);
            black_box((grown, uncounted(|| vec![0u8; 7])))
        });
        assert_eq!(bytes, 100);
    }
}
