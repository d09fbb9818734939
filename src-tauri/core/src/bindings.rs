//! Generates the UI's types from the Rust ones. `UPDATE_BINDINGS=1 cargo test --workspace bindings` rewrites them.

use std::collections::BTreeMap;
use std::fmt::Write;

use ts_rs::{Config, TS, TypeVisitor};

pub(crate) struct Bindings {
    config: Config,
    types: BTreeMap<String, String>,
    commands: String,
}

impl Bindings {
    pub fn command<Arguments: TS + 'static, Output: TS + 'static>(&mut self, name: &str, docs: &[&str]) {
        Arguments::visit_dependencies(self);
        self.visit::<Output>();
        if !docs.is_empty() {
            writeln!(self.commands, "  /**{} */", docs.concat()).unwrap();
        }
        let arguments = Arguments::inline(&self.config);
        let output = Output::name(&self.config);
        writeln!(self.commands, "  {name}: {{ args: {arguments}; result: {output} }};").unwrap();
    }
}

impl TypeVisitor for Bindings {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.types.insert(T::ident(&self.config), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn bindings_are_current() {
    let config = Config::new().with_large_int("number");
    let mut bindings = Bindings { config, types: BTreeMap::new(), commands: String::new() };
    bindings.visit::<crate::AgentUpdate>();
    bindings.visit::<crate::Bulletin>();
    crate::api::declare(&mut bindings);
    let types: String = bindings.types.into_values().collect();
    let generated = format!(
        "// Generated from the Rust types by src-tauri/core/src/bindings.rs. Do not edit.\n\n{types}export type Commands = {{\n{}}};\n",
        bindings.commands
    );
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/src/backend/bindings.ts");
    if std::env::var_os("UPDATE_BINDINGS").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "bindings.ts is stale: run UPDATE_BINDINGS=1 cargo test --workspace bindings");
}
