//! Specs with state.

mod check_commands;
mod commands;
mod controllers;
