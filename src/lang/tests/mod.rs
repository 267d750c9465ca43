//! Tests of the parser, the type checker and the automata.

mod automaton;
mod diagnostics;
mod language;
