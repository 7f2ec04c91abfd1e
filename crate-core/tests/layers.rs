//! A module imports only from the layers below its own. The manual's table says which those are.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::Visit;

/// Each module's layer, from rows such as "| 2 | `kernel` | … |".
fn layers() -> BTreeMap<String, u32> {
    let row = |line: &'static str| {
        let mut cells = line.split('|').skip(1);
        let layer: u32 = cells.next()?.trim().parse().ok()?;
        Some(cells.next()?.split('`').skip(1).step_by(2).map(move |module| (module.to_owned(), layer)))
    };
    include_str!("../../docs/architecture.md").lines().filter_map(row).flatten().collect()
}

fn flatten(tree: &syn::UseTree, prefix: &[String]) -> Vec<Vec<String>> {
    let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        syn::UseTree::Path(path) => flatten(&path.tree, &with(&path.ident)),
        syn::UseTree::Name(name) => vec![with(&name.ident)],
        syn::UseTree::Rename(rename) => vec![with(&rename.ident)],
        syn::UseTree::Glob(_) => vec![prefix.into()],
        syn::UseTree::Group(group) => group.items.iter().flat_map(|tree| flatten(tree, prefix)).collect(),
    }
}

/// Every path that a file names, from the crate's root if it starts with `crate` or `super`.
#[derive(Default)]
struct Paths {
    module: Vec<String>,
    found: Vec<Vec<String>>,
}

impl Paths {
    fn of(text: &str, module: &[String]) -> Vec<Vec<String>> {
        let mut paths = Paths { module: module.into(), ..Paths::default() };
        paths.visit_file(&syn::parse_file(text).unwrap());
        paths.found
    }

    fn add(&mut self, path: Vec<String>) {
        let ups = path.iter().take_while(|name| *name == "super").count();
        match path[0].as_str() {
            "crate" => self.found.push(path[1..].into()),
            "super" => self.found.push([&self.module[..self.module.len() - ups], &path[ups..]].concat()),
            _ if self.module.is_empty() => self.found.push(path),
            _ => {}
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        syn::visit::visit_item_mod(self, item);
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        flatten(&item.tree, &[]).into_iter().for_each(|path| self.add(path));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// The names that a file of this module takes from its own layer or a higher one.
fn upward_imports(text: &str, module: &[String]) -> Vec<String> {
    let (layers, reexports) = (layers(), Paths::of(include_str!("../src/lib.rs"), &[]));
    let layer = |module: &str| *layers.get(module).unwrap_or_else(|| panic!("`{module}` has no layer"));
    let home =
        |name: &String| reexports.iter().find(|path| path.last() == Some(name)).map(|path| path[0].clone());
    let goes_up = |path: &Vec<String>| {
        let target = home(&path[0]).unwrap_or(path[0].clone());
        target != module[0] && layer(&target) >= layer(&module[0])
    };
    Paths::of(text, module).into_iter().filter(goes_up).map(|path| path.join("::")).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn no_import_goes_up_a_layer() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in files_in(&source).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let within = file.strip_prefix(&source).unwrap().with_extension("");
        let module =
            within.iter().map(|name| name.to_string_lossy().into_owned()).filter(|name| name != "mod");
        let upward = upward_imports(&fs::read_to_string(&file).unwrap(), &Vec::from_iter(module));
        assert!(upward.is_empty(), "{} imports {upward:?}", file.display());
    }
}

#[test]
fn an_upward_import_is_seen_however_it_is_written() {
    let text = "use crate::{Time, Scenario}; use super::super::site::Site; fn f() { crate::measure::g(); }";
    let found = upward_imports(text, &["node".into(), "cache".into()]);
    assert_eq!(found, ["Scenario", "site::Site", "measure::g"]);
}
