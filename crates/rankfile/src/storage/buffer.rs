//! One growable allocation of raw bytes, whose start is aligned for its element type.

use std::alloc::{self, Layout};
use std::ptr;

const CACHE_LINE: usize = 64;

/// Aligns by hand within a byte-aligned allocation, because the system allocator can grow only
/// those in place: an over-aligned one is copied whole at each step.
pub(super) struct Buffer {
    allocation: *mut u8,
    start: *mut u8,
    bytes: usize,
    align: usize,
}

// SAFETY: a buffer owns its allocation and gives out only a raw pointer to it.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub const fn new(align: usize) -> Self {
        let align = if align > CACHE_LINE { align } else { CACHE_LINE };
        Self {
            allocation: ptr::null_mut(),
            start: ptr::without_provenance_mut(align),
            bytes: 0,
            align,
        }
    }

    /// Never null and always aligned, even when nothing is allocated.
    #[inline(always)]
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn layout(&self, bytes: usize) -> Layout {
        let padded = bytes
            .checked_add(self.align)
            .and_then(|size| Layout::from_size_align(size, 1).ok());
        padded.expect("a column is too large for the address space")
    }

    /// Keeps the bytes that fit in the new size.
    pub fn resize(&mut self, bytes: usize) {
        if bytes == self.bytes {
            return;
        }
        if bytes == 0 {
            *self = Self::new(self.align);
            return;
        }
        let layout = self.layout(bytes);
        let old_offset = if self.bytes == 0 {
            0
        } else {
            self.start.addr() - self.allocation.addr()
        };
        // SAFETY: the new size is not zero, and a buffer with bytes was allocated with `layout(bytes)`.
        let allocation = unsafe {
            match self.bytes {
                0 => alloc::alloc(layout),
                old => alloc::realloc(self.allocation, self.layout(old), layout.size()),
            }
        };
        if allocation.is_null() {
            alloc::handle_alloc_error(layout);
        }
        ask_for_huge_pages(allocation, layout.size());
        let offset = allocation.addr().wrapping_neg() % self.align;
        let start = allocation.wrapping_add(offset);
        if offset != old_offset {
            // SAFETY: both offsets are below `align`, the padding, so both ranges are in the allocation.
            unsafe { ptr::copy(allocation.add(old_offset), start, bytes.min(self.bytes)) };
        }
        self.allocation = allocation;
        self.start = start;
        self.bytes = bytes;
    }

    /// Moves bytes within the buffer; the ranges may overlap.
    pub fn shift(&mut self, from: usize, to: usize, bytes: usize) {
        assert!(from.max(to).checked_add(bytes).is_some_and(|end| end <= self.bytes));
        if from != to {
            // SAFETY: both ranges were just checked to lie in the buffer.
            unsafe { ptr::copy(self.start.add(from), self.start.add(to), bytes) };
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.bytes != 0 {
            // SAFETY: a buffer with bytes was allocated with this layout.
            unsafe { alloc::dealloc(self.allocation, self.layout(self.bytes)) };
        }
    }
}

/// Spares scattered reads of a large buffer their misses in the processor's table of pages.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(allocation: *mut u8, bytes: usize) {
    const LARGE: usize = 4 << 20;
    if bytes >= LARGE {
        // SAFETY: this advice changes no contents and no rights, and each page holds a byte of the allocation.
        unsafe {
            // Advice for less than the whole mapping would split it, and it could then not grow in place.
            let lead = allocation.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(allocation.wrapping_sub(lead).cast(), lead + bytes, libc::MADV_HUGEPAGE);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_allocation: *mut u8, _bytes: usize) {}

/// Starts to fetch a line that is about to be written. Stores reach the cache one after another,
/// so without this their misses would not overlap.
#[inline(always)]
pub(super) fn prefetch<T>(_place: *mut T) {
    #[cfg(target_arch = "x86_64")]
    if size_of::<T>() != 0 {
        // SAFETY: a prefetch accesses nothing, and every x86-64 processor has SSE.
        unsafe { std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_place.cast()) };
    }
}
