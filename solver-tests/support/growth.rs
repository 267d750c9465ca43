//! Bounds how work grows with the size of the input.
//!
//! Work is counted as heap allocations and their bytes, which unlike time do not depend on the machine's load. A loop
//! that never allocates is not counted, nor is the work on the threads that run Z3.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Upper bounds for the growth exponent, with a margin for a logarithmic factor.
pub const LINEAR: f64 = 1.25;
pub const SUBQUADRATIC: f64 = 1.75;
pub const QUADRATIC: f64 = 2.25;

const SIZE_RATIO: usize = 4;

thread_local! {
    static ALLOCATION_COUNT: Cell<u64> = const { Cell::new(0) };
    static BYTE_COUNT: Cell<u64> = const { Cell::new(0) };
}

fn record_allocation(byte_count: usize) {
    ALLOCATION_COUNT.set(ALLOCATION_COUNT.get() + 1);
    BYTE_COUNT.set(BYTE_COUNT.get() + byte_count as u64);
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: `System` does all allocation, and the counters have no destructor, so using them never allocates.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record_allocation(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record_allocation(new_size);
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Calls `run_case` with `size / 4` and with `size`, and asserts that its work grows no faster than its argument to
/// the power `max_exponent`.
#[track_caller]
pub fn assert_growth(max_exponent: f64, size: usize, run_case: impl Fn(usize) + Sync) {
    let [small, large] = [size / SIZE_RATIO, size].map(|size| count_work(|| run_case(size)));
    for ((unit, small), large) in ["allocations", "bytes"].into_iter().zip(small).zip(large) {
        let exponent = (large as f64 / small as f64).log(SIZE_RATIO as f64);
        assert!(
            exponent <= max_exponent,
            "{unit} grew from {small} to {large}: exponent {exponent:.2} > {max_exponent}"
        );
    }
}

/// Returns the number of allocations that `run_case` makes, and their bytes.
fn count_work(run_case: impl FnOnce() + Send) -> [u64; 2] {
    // The pool keeps parallel work on one new thread, whose counters no other test changes.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        run_case();
        [ALLOCATION_COUNT.get(), BYTE_COUNT.get()]
    })
}
