//! Speaks to the screen reader for the page. Orca hears nothing from a live region in WebKitGTK.

use gtk::atk::prelude::AtkObjectExt;
use gtk::atk::{Role, State, StateType};
use gtk::glib::translate::IntoGlib;
use gtk::prelude::{BoxExt, ContainerExt, WidgetExt};
use tauri::{Webview, Window};

const NAME: &str = "announcer";

pub fn announce(webview: &Webview, text: String) -> tauri::Result<()> {
    let window = webview.window();
    webview.run_on_main_thread(move || {
        if let Some(notice) = notice_of(&window) {
            notice.set_name(&text);
            notice.notify_state_change(StateType::Showing.into_glib() as State, true);
        }
    })
}

/// Orca reads a notification out when it is said to show. This one's widget never does.
fn notice_of(window: &Window) -> Option<gtk::atk::Object> {
    let column = window.default_vbox().ok()?;
    if let Some(widget) = column.children().into_iter().find(|child| child.widget_name() == NAME) {
        return widget.accessible();
    }
    let widget = gtk::Box::builder().name(NAME).no_show_all(true).build();
    column.pack_end(&widget, false, false, 0);
    widget.accessible().inspect(|notice| notice.set_role(Role::Notification))
}
