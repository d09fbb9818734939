//! What each module of a crate defines, imports and names. Test-only code is left out.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, Type, UseTree, Visibility};

/// The parts of a path, as in `["crate", "store", "Db"]`. A module's starts below the crate.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Outline {
    /// From `src`, with `/` between its parts.
    pub file: String,
    pub defined: BTreeSet<String>,
    /// By the name that they bring into scope.
    pub imports: BTreeMap<String, Segments>,
    pub globs: Vec<Segments>,
    /// Every path in its code, and every import that is no re-export.
    pub named: BTreeSet<Segments>,
    /// The types that it gives methods of their own.
    pub implemented: Vec<Segments>,
}

/// Follows the `mod` lines from `lib.rs`. `read` gives the text of a file, if there is one.
pub fn outlines(read: &dyn Fn(&str) -> Option<String>) -> BTreeMap<Segments, Outline> {
    let mut found = BTreeMap::new();
    add_file(&mut found, Vec::new(), &["lib.rs".into()], read);
    found
}

fn add_file(
    found: &mut BTreeMap<Segments, Outline>,
    module: Segments,
    places: &[String],
    read: &dyn Fn(&str) -> Option<String>,
) {
    let (file, text) = places.iter().find_map(|file| Some((file, read(file)?))).expect("a module has no file");
    let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file} does not parse: {error}"));
    add_module(found, module, file, &syntax.items, read);
}

fn add_module(
    found: &mut BTreeMap<Segments, Outline>,
    module: Segments,
    file: &str,
    items: &[Item],
    read: &dyn Fn(&str) -> Option<String>,
) {
    let mut outline = Outline { file: file.into(), ..Outline::default() };
    for item in items.iter().filter(|item| !is_for_tests(item)) {
        let Item::Mod(child) = item else {
            outline.defined.extend(name_of(item));
            outline.visit_item(item);
            continue;
        };
        let path = [&module[..], &[child.ident.to_string()]].concat();
        let stem = path.join("/");
        match &child.content {
            Some((_, items)) => add_module(found, path, file, items, read),
            None => add_file(found, path, &[format!("{stem}.rs"), format!("{stem}/mod.rs")], read),
        }
    }
    found.insert(module, outline);
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn is_for_tests(item: &Item) -> bool {
    says_test(match item {
        Item::Const(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => return false,
    })
}

fn says_test(attributes: &[Attribute]) -> bool {
    let conditions = attributes.iter().filter(|each| each.path().is_ident("cfg"));
    conditions.filter_map(|each| each.meta.require_list().ok()).any(|list| {
        let condition = list.tokens.to_string().replace(' ', "");
        condition == "test" || condition.starts_with("all(test,")
    })
}

fn segments(path: &syn::Path) -> Segments {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

impl Outline {
    fn add_import(&mut self, mut path: Segments, tree: &UseTree, is_re_export: bool) {
        let (name, alias) = match tree {
            UseTree::Path(tree) => {
                path.push(tree.ident.to_string());
                return self.add_import(path, &tree.tree, is_re_export);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_import(path.clone(), tree, is_re_export));
            }
            UseTree::Glob(_) => {
                self.globs.push(path.clone());
                self.named.insert(path);
                return;
            }
            UseTree::Name(tree) => (&tree.ident, None),
            UseTree::Rename(tree) => (&tree.ident, Some(tree.rename.to_string())),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        if !is_re_export {
            self.named.insert(path.clone());
        }
        self.imports.insert(alias.or_else(|| path.last().cloned()).unwrap(), path);
    }

    /// A macro's arguments have no grammar, so any names that `::` joins count as a path.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        let mut colons = 0;
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => colons += 1,
                token => {
                    if std::mem::take(&mut colons) != 2 {
                        path.clear();
                    }
                    match token {
                        TokenTree::Ident(name) => path.push(name.to_string()),
                        TokenTree::Group(group) => self.add_paths_in(group.stream()),
                        _ => {}
                    }
                    if path.len() > 1 {
                        self.named.insert(path.clone());
                    }
                }
            }
        }
    }
}

impl Visit<'_> for Outline {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_import(Vec::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if let (None, Type::Path(own)) = (&item.trait_, &*item.self_ty) {
            self.implemented.push(segments(&own.path));
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(method) if says_test(&method.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_paths_in(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.named.insert(segments(path));
        visit::visit_path(self, path);
    }
}
