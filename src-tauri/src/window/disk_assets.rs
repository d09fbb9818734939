//! A debug build serves the UI from `TILLER_UI_DIR`, so that a change to it needs no Rust build.

use std::borrow::Cow;
use std::path::PathBuf;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Context, Wry};

struct DiskAssets(PathBuf);

pub fn if_asked_for(mut context: Context<Wry>) -> Context<Wry> {
    if let Some(folder) = std::env::var_os("TILLER_UI_DIR") {
        context.set_assets(Box::new(DiskAssets(folder.into())));
    }
    context
}

impl Assets<Wry> for DiskAssets {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let name = Some(key.as_ref().trim_start_matches('/')).filter(|name| !name.contains(".."))?;
        std::fs::read(self.0.join(name)).ok().map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
