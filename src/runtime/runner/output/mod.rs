//! The output formats of a run: text, JSON, JUnit XML and recorded results.

mod json;
mod junit;
mod recording;
mod text;
