//! Notices that a guard has fallen. In a folder that can be written, a mount lasts only as long as its file does.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::plan::{Access, Mount, Plan};

pub struct Tripwire {
    events: OwnedFd,
    folders: HashMap<i32, PathBuf>,
    guarded: HashSet<PathBuf>,
}

impl Tripwire {
    pub(crate) fn around(plan: &Plan) -> io::Result<Self> {
        let events = inotify::init(CreateFlags::CLOEXEC)?;
        let (mut folders, mut guarded) = (HashMap::new(), HashSet::new());
        for (at, _) in
            plan.mounts.iter().filter(|(at, mount)| matches!(mount, Mount::Guarded | Mount::Hidden) && at.exists())
        {
            // With a folder that is replaced, all that lies in it goes too.
            let steps = at.ancestors().zip(at.ancestors().skip(1));
            for (path, folder) in
                steps.take_while(|(_, folder)| matches!(plan.access(folder), Access::Write | Access::Guarded))
            {
                // Inside, these fail for a mount, so one that is seen came from outside.
                let changes = WatchFlags::DELETE | WatchFlags::MOVED_FROM | WatchFlags::MOVED_TO;
                folders.insert(inotify::add_watch(&events, folder, changes)?, folder.to_owned());
                guarded.insert(path.to_owned());
            }
        }
        Ok(Self { events, folders, guarded })
    }

    /// Blocks until the sandbox must end, and says why.
    pub fn wait(self) -> String {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut reader = inotify::Reader::new(&self.events, &mut buffer);
        loop {
            let event = match reader.next() {
                Ok(event) => event,
                Err(Errno::INTR) => continue,
                Err(error) => return format!("its guards can no longer be watched ({error})"),
            };
            if event.events().contains(ReadFlags::QUEUE_OVERFLOW) {
                return "too many files changed at once for its guards to be watched".into();
            }
            let place = self.folders.get(&event.wd()).zip(event.file_name());
            let path = place.map(|(folder, name)| folder.join(OsStr::from_bytes(name.to_bytes())));
            if let Some(path) = path.filter(|path| self.guarded.contains(path)) {
                return format!("{} was replaced or removed outside it, which lifts its guard", path.display());
            }
        }
    }
}
