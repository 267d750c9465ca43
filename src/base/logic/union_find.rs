//! Union-find with path halving (Tarjan and van Leeuwen 1984).
//!
//! Invariant: the root of each set is its smallest index.

#[derive(Debug, Clone, Default)]
pub struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    /// Creates `size` singleton sets.
    pub fn new(size: usize) -> UnionFind {
        UnionFind { parents: (0..size as u32).collect() }
    }

    /// Adds a singleton set for the next index.
    pub fn add_set(&mut self) {
        self.parents.push(self.parents.len() as u32);
    }

    /// Returns the smallest index in the set that contains `index`.
    pub fn find_root(&mut self, mut index: usize) -> usize {
        while self.parents[index] as usize != index {
            self.parents[index] = self.parents[self.parents[index] as usize];
            index = self.parents[index] as usize;
        }
        index
    }

    pub fn merge_sets(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find_root(a), self.find_root(b));
        self.parents[a.max(b)] = a.min(b) as u32;
    }
}
