//! Every command of the core, declared once. The window calls them by name, and their TypeScript types come from here.

use serde_json::Value;

use crate::{Error, Result, Tiller};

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
            tiller: &crate::Tiller,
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

macro_rules! groups {
    ($($group:ident),*) => {
        /// Runs the command called `name`.
        pub async fn call(tiller: &Tiller, name: &str, mut arguments: Value) -> Result<Value> {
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

mod connections;
mod review;
mod settings;
mod threads;
mod workspace;

groups!(threads, workspace, review, settings, connections);
