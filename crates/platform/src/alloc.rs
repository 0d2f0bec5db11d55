//! The system's allocator, with huge pages for large blocks.
//!
//! Half of the time for a result of many megabytes would otherwise go to page faults.

#![expect(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};

/// For a program's `#[global_allocator]`. Only on Linux does it differ from [`System`].
#[derive(Debug)]
pub struct Allocator;

// SAFETY: every call goes to `System` as it is. Advice changes neither a block's place nor its bytes.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract, which is the same.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= 4 << 20 && !block.is_null() {
        // From the start of its first page, so that the mapping stays in one piece and can grow.
        let offset = block.addr() % 4096;
        // SAFETY: the range is mapped, and a refusal does no harm.
        unsafe {
            libc::madvise(block.wrapping_sub(offset).cast(), size + offset, libc::MADV_HUGEPAGE)
        };
    }
    block
}
