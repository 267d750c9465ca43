//! Typed arena indexes.

/// Declares a newtype for a `u32` arena index.
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $visibility struct $name(u32);

        impl $name {
            #[inline]
            pub(crate) const fn new(index: usize) -> $name {
                $name(index as u32)
            }

            /// Returns the zero-based index.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use index_type;
