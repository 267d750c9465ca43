//! Tests that check one directory against another that it may not import.

mod float_program;
mod numbers;
mod safety;
mod shapes;
