//! The native menus. Each item names an action of the page, which shares their description.

use serde::Deserialize;
use serde_json::{Map, Value};
use tauri::menu::{Menu, MenuItem, SubmenuBuilder, WINDOW_SUBMENU_ID};
use tauri::{AppHandle, Wry};

const MENUS: &str = include_str!("../../../ui/src/controls/menus.json");
const ORDER: [&str; 5] = ["File", "Edit", "View", "Go", "Help"];
pub const QUIT: &str = "app.quit";

#[derive(Deserialize)]
struct Item {
    id: String,
    title: String,
    shortcut: Option<String>,
}

pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let bar = Menu::new(app)?;
    let menus = serde_json::from_str::<Map<String, Value>>(MENUS)?;
    let is_mac = cfg!(target_os = "macos");
    let mut application = SubmenuBuilder::new(app, "Tiller");
    if is_mac {
        application = application.about(None).separator().services().hide().hide_others().show_all().separator();
    }
    for title in ORDER {
        if is_mac && title == "Help" {
            // By this id macOS adds the list of windows, and its items for tiling.
            let window = SubmenuBuilder::with_id(app, WINDOW_SUBMENU_ID, "Window");
            bar.append(&window.minimize().maximize().fullscreen().separator().close_window().build()?)?;
        }
        let mut menu = SubmenuBuilder::new(app, title);
        // Without these items macOS has no copy and paste. Elsewhere the webview sees to them.
        if is_mac && title == "Edit" {
            menu = menu.undo().redo().separator().cut().copy().paste().select_all().separator();
        }
        for item in Vec::<Option<Item>>::deserialize(&menus[title])? {
            let Some(Item { id, title, shortcut }) = item else {
                menu = menu.separator();
                continue;
            };
            let keys = shortcut.map(|keys| keys.replace("Mod", "CmdOrCtrl"));
            let item = MenuItem::with_id(app, &id, title, true, keys)?;
            if is_mac && id == QUIT {
                application = application.item(&item);
            } else {
                menu = menu.item(&item);
            }
        }
        bar.append(&menu.build()?)?;
    }
    if is_mac {
        bar.prepend(&application.build()?)?;
    }
    Ok(bar)
}
