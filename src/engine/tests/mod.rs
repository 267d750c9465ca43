//! Tests of the encoding.

mod encoding;
mod intervals;
