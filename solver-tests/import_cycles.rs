//! No file of `src/` imports itself through other files. A `pub use` is followed to the file that defines the name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type ModulePath = Vec<String>;

#[derive(Default)]
struct Module {
    imports: Vec<ModulePath>,
    exports: Vec<ModulePath>,
}

/// Expands `a::{b, c::{d, e}}` to its paths.
fn expand_use_tree(tree: &str) -> Vec<ModulePath> {
    let (mut paths, mut path, mut prefix_lengths) = (Vec::new(), Vec::new(), vec![0]);
    for part in format!("{tree},").split_inclusive(['{', '}', ',']) {
        let (text, delimiter) = part.split_at(part.len() - 1);
        path.extend(text.split("::").filter_map(|name| name.split_whitespace().next()).map(str::to_owned));
        if delimiter == "{" {
            prefix_lengths.push(path.len());
            continue;
        }
        if !text.trim().is_empty() {
            paths.push(path.clone());
        }
        if delimiter == "}" {
            prefix_lengths.pop();
        }
        path.truncate(*prefix_lengths.last().unwrap());
    }
    paths
}

fn make_absolute(module: &[String], path: ModulePath) -> ModulePath {
    let mut absolute = module.to_vec();
    for name in path {
        match name.as_str() {
            "crate" => absolute.clear(),
            "super" => drop(absolute.pop()),
            "self" => {}
            _ => absolute.push(name),
        }
    }
    absolute
}

fn read_modules(directory: &Path, parent: &[String], modules: &mut BTreeMap<ModulePath, Module>) {
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let name = if ["mod", "lib"].contains(&&*stem) { parent.to_vec() } else { [parent, &[stem]].concat() };
        if path.is_dir() {
            read_modules(&path, &name, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = format!("\n{}", fs::read_to_string(&path).unwrap());
            let list_paths = |keyword: &str| -> Vec<ModulePath> {
                let trees = text.split(keyword).skip(1).map(|rest| rest.split(';').next().unwrap());
                trees.flat_map(expand_use_tree).map(|path| make_absolute(&name, path)).collect()
            };
            let exports = ["\npub use ", "\npub(crate) use ", "\npub(super) use "].into_iter().flat_map(list_paths);
            let module = Module { exports: exports.collect(), imports: list_paths("\nuse ") };
            modules.insert(name, module);
        }
    }
}

fn find_definition<'a>(modules: &'a BTreeMap<ModulePath, Module>, path: &[String]) -> &'a ModulePath {
    let (name, module) = (0..=path.len()).rev().find_map(|length| modules.get_key_value(&path[..length])).unwrap();
    let export = module.exports.iter().find(|export| export.last() == path.get(name.len()) && *export != path);
    export.map_or(name, |export| find_definition(modules, export))
}

#[test]
fn no_file_is_part_of_an_import_cycle() {
    let (mut modules, root) = (BTreeMap::new(), ModulePath::new());
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut modules);
    let mut edges = BTreeSet::new();
    for (name, module) in &modules {
        let targets = module.imports.iter().map(|import| find_definition(&modules, import));
        edges.extend(targets.filter(|target| *target != name).map(|target| (name, target)));
    }
    assert!(edges.len() > modules.len(), "only {} imports were found", edges.len());
    let is_reachable = |from: &ModulePath, to: &ModulePath| {
        let (mut pending, mut visited) = (vec![from], BTreeSet::new());
        while let Some(module) = pending.pop() {
            let successors = edges.range((module, &root)..).take_while(|edge| edge.0 == module).map(|edge| edge.1);
            pending.extend(successors.filter(|successor| visited.insert(*successor)));
        }
        visited.contains(to)
    };
    let cyclic = edges.iter().filter(|(from, to)| is_reachable(to, from));
    let cyclic: Vec<String> = cyclic.map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect();
    assert!(cyclic.is_empty(), "these imports lie on cycles:\n{}", cyclic.join("\n"));
}
