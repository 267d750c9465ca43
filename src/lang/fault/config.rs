//! The bounds of the fault classes that grow faster than the spec. They depend on the spec alone, so every command
//! sees the same faults. `docs/guarantee.md` states them.

/// Refusal limit on the faults of all selected classes.
pub const MAX_FAULTS: usize = 5_000_000;

/// The copies that full inlining may make of one definition. It is halved until [`MAX_USE_WEIGHT`] holds.
pub const MAX_USES_PER_NAME: usize = 64;

/// The nodes of all those copies together, as a multiple of the spec's own nodes and as a constant allowance.
pub const MAX_USE_WEIGHT: (usize, usize) = (1, 4_000);

/// A `use` fault copies the operators between the use and the mutated node, so its cost grows with their number.
pub const MAX_USE_DEPTH: usize = 64;

/// The other members that may be mistaken for one that a condition names.
pub const MAX_EXTRA_MEMBERS: usize = 6;

/// The occurrences of one input whose range ends are tested.
pub const MAX_RANGE_OCCURRENCES: usize = 12;

/// The values of one mode under which one fault is tested. Each value takes a test of its own, so this is the main
/// factor between the default suite and the core suite.
pub const MAX_MODE_VALUES: usize = 5;

/// The modes under which one fault is tested. Independent modes share tests.
pub const MAX_MODES: usize = 12;

/// The Boolean modes among those, in a spec with state. A step meets fewer goals than a test, since its state is given.
pub const MAX_FLAGS_WITH_STATE: usize = 2;

/// The pieces of its numeric operands in which a comparison is tested.
pub const MAX_PIECES: usize = 8;

/// The other conditions, besides modes, under both values of which a condition is tested.
pub const MAX_NEIGHBOUR_CONDITIONS: usize = 3;

/// The nodes that the search for the contexts of one node may visit.
pub const MAX_CONTEXT_SEARCH: usize = 96;

/// The context faults of one result, times the nodes that it depends on: the work of one evaluation of each.
pub const MAX_CONTEXT_WORK: usize = 8_000_000;

/// The context faults of all results together, which bounds memory.
pub const MAX_CONTEXT_FAULTS: usize = 300_000;

/// A fault that its neighbours' tests usually detect loses this many ranks when contexts must be left out.
pub const SECONDARY_RANK: usize = 8;
