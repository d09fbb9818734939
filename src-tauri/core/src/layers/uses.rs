//! Which files and outside paths each file uses. A name counts where it is defined, whoever re-exports it.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::{Outline, Segments};

#[derive(Default)]
pub struct Uses {
    pub files: BTreeSet<String>,
    /// Paths into other crates, such as `std::fs::read`.
    pub outside: BTreeSet<String>,
    /// Types from other files to which it adds methods.
    pub extended: BTreeSet<String>,
}

enum Target {
    Module(Segments),
    /// Something that this file defines.
    Item(String),
    Outside(Segments),
}

/// By file.
pub fn uses(modules: &BTreeMap<Segments, Outline>) -> BTreeMap<String, Uses> {
    let mut all = BTreeMap::<String, Uses>::new();
    for (module, outline) in modules {
        let resolve = |path: &Segments| Resolver { modules, open: Vec::new() }.resolve(module, path);
        let uses = all.entry(outline.file.clone()).or_default();
        for path in &outline.named {
            match resolve(path) {
                Some(Target::Item(file)) if file != outline.file => drop(uses.files.insert(file)),
                // One name alone is most likely a local variable.
                Some(Target::Outside(path)) if path.len() > 1 => drop(uses.outside.insert(path.join("::"))),
                _ => {}
            }
        }
        let is_foreign = |path: &&Segments| matches!(resolve(path), Some(Target::Item(file)) if file != outline.file);
        uses.extended.extend(outline.implemented.iter().filter(is_foreign).map(|path| path.join("::")));
    }
    all
}

struct Resolver<'a> {
    modules: &'a BTreeMap<Segments, Outline>,
    /// The lookups under way, since imports can lead back to where they began.
    open: Vec<(Segments, String)>,
}

impl Resolver<'_> {
    fn resolve(&mut self, module: &[String], path: &[String]) -> Option<Target> {
        let mut target = Target::Module(module.into());
        for (index, name) in path.iter().enumerate() {
            target = match (target, name.as_str()) {
                (Target::Module(_), "crate") => Target::Module(Vec::new()),
                (Target::Module(module), "self") => Target::Module(module),
                (Target::Module(module), "super") => Target::Module(module[..module.len().checked_sub(1)?].into()),
                (Target::Module(module), _) => match self.look_up(&module, name, index + 1 == path.len()) {
                    None if index == 0 => Target::Outside(vec![name.clone()]),
                    found => found?,
                },
                (Target::Outside(path), _) => Target::Outside([path, vec![name.clone()]].concat()),
                (item @ Target::Item(_), _) => item,
            };
        }
        Some(target)
    }

    /// A function may share its name with a module. Only the last part of a path can mean the function.
    fn look_up(&mut self, module: &[String], name: &str, is_last: bool) -> Option<Target> {
        let child = [module, &[name.into()]].concat();
        let child = self.modules.contains_key(&child).then_some(Target::Module(child));
        let lookup = (module.to_vec(), name.to_owned());
        if (child.is_some() && !is_last) || self.open.contains(&lookup) {
            return child;
        }
        let outline = &self.modules[module];
        if outline.defined.contains(name) {
            return Some(Target::Item(outline.file.clone()));
        }
        self.open.push(lookup);
        let imported = match outline.imports.get(name) {
            Some(path) => self.resolve(module, path),
            None if child.is_some() => None,
            None => outline.globs.iter().find_map(|glob| self.look_up_through(module, glob, name, is_last)),
        };
        self.open.pop();
        imported.or(child)
    }

    fn look_up_through(&mut self, module: &[String], glob: &[String], name: &str, is_last: bool) -> Option<Target> {
        let Target::Module(source) = self.resolve(module, glob)? else { return None };
        self.look_up(&source, name, is_last)
    }
}
