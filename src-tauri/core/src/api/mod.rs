//! Every command of the core, declared once. Clients call them by name, and their TypeScript types come from here.

use serde_json::Value;

use crate::service::Tiller;
use crate::{Error, Result};

/// Each line names a service of [`Tiller`], and its method.
macro_rules! commands {
    ($($(#[doc = $doc:literal])* $service:ident.$name:ident($($arg:ident: $ty:ty),*) -> $output:ty;)*) => {
        /// The arguments of each command, as the JSON object that callers send.
        #[allow(non_camel_case_types, unused_imports)]
        mod arguments {
            use super::*;
            $(
                #[derive(serde::Deserialize, ts_rs::TS)]
                #[serde(rename_all = "camelCase")]
                #[ts(optional_fields = nullable)]
                pub struct $name { $(pub $arg: $ty),* }
            )*
        }

        /// `None` if the command is not one of these.
        pub(super) async fn call(
            tiller: &crate::service::Tiller,
            name: &str,
            arguments: &mut serde_json::Value,
        ) -> crate::Result<Option<serde_json::Value>> {
            match name {
                $(stringify!($name) => {
                    let arguments::$name { $($arg),* } = serde_json::from_value(arguments.take())
                        .map_err(|error| crate::Error::Usage(format!("Wrong arguments for {name}: {error}.")))?;
                    let output: $output = tiller.$service().$name($($arg),*).await?;
                    Ok(Some(serde_json::to_value(output)?))
                })*
                _ => Ok(None),
            }
        }

        #[cfg(test)]
        pub(super) fn declare(bindings: &mut crate::bindings::Bindings) {
            $(bindings.command::<arguments::$name, $output>(stringify!($name), &[$($doc),*]);)*
        }
    };
}

/// Runs the command called `name`. `in_parts` runs the one that it names, and cuts the result up.
pub(crate) async fn call(tiller: &Tiller, name: &str, mut arguments: Value) -> Result<Value> {
    let is_in_parts = name == "in_parts";
    let (name, arguments) = match arguments.as_object_mut().filter(|_| is_in_parts) {
        Some(outer) => (outer.remove("name").unwrap_or_default(), outer.remove("args").unwrap_or_default()),
        None => (name.into(), arguments),
    };
    let result = call_whole(tiller, name.as_str().unwrap_or_default(), arguments).await?;
    Ok(if is_in_parts { parts::of(result).into() } else { result })
}

macro_rules! groups {
    ($($group:ident),*) => {
        async fn call_whole(tiller: &Tiller, name: &str, mut arguments: Value) -> Result<Value> {
            $(if let Some(result) = $group::call(tiller, name, &mut arguments).await? {
                return Ok(result);
            })*
            Err(Error::Usage(format!("Tiller has no command called {name}.")))
        }

        #[cfg(test)]
        pub(crate) fn declare(bindings: &mut crate::bindings::Bindings) {
            $($group::declare(bindings);)*
        }
    };
}

mod command_line;
mod connections;
mod delivery;
mod folder;
mod parts;
mod races;
mod review;
mod settings;
mod threads;
mod ways_in;
mod workspace;

groups!(threads, workspace, review, races, delivery, folder, settings, connections, command_line, ways_in);
