//! Reports flecs's C allocations to the counting allocator.
//!
//! C's `free` is not told a size, so each block carries its own in a header, which is not counted.

use flecs_ecs::core::ecs_os_api::add_init_hook;
use harness::alloc::record;
use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::sync::Once;

/// Also the alignment that `malloc` promises.
const HEADER: usize = 16;

/// Must precede the first world.
pub fn install() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        add_init_hook(Box::new(|api| {
            api.malloc_ = Some(malloc);
            api.calloc_ = Some(calloc);
            api.realloc_ = Some(realloc);
            api.free_ = Some(free);
        }));
    });
}

fn layout(size: i32) -> Layout {
    Layout::from_size_align(HEADER + size as usize, HEADER).expect("flecs asks for no negative size")
}

/// Counts a new block and returns the part after its header.
///
/// # Safety
/// `block` is null or was allocated with `layout(size)`.
unsafe fn open(block: *mut u8, size: i32) -> *mut c_void {
    assert!(!block.is_null(), "out of memory");
    record(size as isize);
    // SAFETY: the block is aligned, and at least a header long.
    unsafe {
        block.cast::<i32>().write(size);
        block.add(HEADER).cast()
    }
}

/// Takes a block off the count and returns it with its layout.
///
/// # Safety
/// `data` came from `open` and has not been freed.
unsafe fn close(data: *mut c_void) -> (*mut u8, Layout) {
    // SAFETY: `open` wrote the size one header before `data`.
    let (block, size) = unsafe { (data.byte_sub(HEADER).cast(), data.byte_sub(HEADER).cast::<i32>().read()) };
    record(-(size as isize));
    (block, layout(size))
}

extern "C-unwind" fn malloc(size: i32) -> *mut c_void {
    // SAFETY: the layout is never empty.
    unsafe { open(System.alloc(layout(size)), size) }
}

extern "C-unwind" fn calloc(size: i32) -> *mut c_void {
    // SAFETY: the layout is never empty.
    unsafe { open(System.alloc_zeroed(layout(size)), size) }
}

unsafe extern "C-unwind" fn realloc(data: *mut c_void, size: i32) -> *mut c_void {
    if data.is_null() {
        return malloc(size);
    }
    // SAFETY: flecs passes only live blocks from these functions.
    unsafe {
        let (block, old) = close(data);
        open(System.realloc(block, old, layout(size).size()), size)
    }
}

unsafe extern "C-unwind" fn free(data: *mut c_void) {
    if !data.is_null() {
        // SAFETY: flecs passes only live blocks from these functions.
        unsafe {
            let (block, layout) = close(data);
            System.dealloc(block, layout);
        }
    }
}
