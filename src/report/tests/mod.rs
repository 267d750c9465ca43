//! Tests of the tables and the graph.

mod decision_table;
mod graph;
