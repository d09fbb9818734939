//! A session's history: a file of JSON lines that only grows, and the context that those lines add up to.

mod context;
mod record;

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

pub(crate) use self::context::{Compaction, Context, Entry, Step, tokens_in};
pub(crate) use self::record::{Call, Outcome, Record, Reply, Saw, Seal};
use self::record::{Header, VERSION};
use crate::Error;

pub(crate) struct History {
    pub context: Context,
    path: PathBuf,
    /// Where the last whole line ends.
    length: u64,
}

impl History {
    /// The id comes from the client, so only a UUID may become part of a path.
    pub fn path(folder: &Path, session: &str) -> Result<PathBuf, Error> {
        let id = uuid::Uuid::try_parse(session).map_err(|_| Error::UnknownSession)?;
        Ok(folder.join(format!("{id}.jsonl")))
    }

    pub fn create(path: PathBuf) -> Result<Self, Error> {
        let mut folder = DirBuilder::new();
        let mut file = OpenOptions::new();
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        }
        let mut history = Self { context: Context::default(), path, length: 0 };
        (history.path.parent().map_or(Ok(()), |parent| folder.recursive(true).create(parent)))
            .and_then(|()| file.write(true).create_new(true).open(&history.path))
            .and_then(|_| history.append(&Header { version: VERSION }))
            .map_err(|source| Error::Storage { path: history.path.clone(), source })?;
        Ok(history)
    }

    /// Also gives every record, including those that the model no longer sees.
    pub fn load(path: PathBuf) -> Result<(Self, Vec<Record>), Error> {
        let mut bytes = fs::read(&path).map_err(|source| match source.kind() {
            ErrorKind::NotFound => Error::UnknownSession,
            _ => Error::Storage { path: path.clone(), source },
        })?;
        // A last line without its newline was being written when the process died.
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
        let damaged = |line| Error::DamagedHistory { path: path.clone(), line };
        let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let header: Header = serde_json::from_slice(lines.next().unwrap_or_default()).map_err(|_| damaged(1))?;
        if header.version > VERSION {
            return Err(Error::NewerHistory);
        }
        let records = lines.zip(2..).map(|(line, number)| serde_json::from_slice(line).map_err(|_| damaged(number)));
        let records: Vec<Record> = records.collect::<Result<_, _>>()?;
        let mut context = Context::default();
        records.iter().cloned().for_each(|record| context.apply(record));
        Ok((Self { context, path, length: bytes.len() as u64 }, records))
    }

    /// A new history that begins with all of another.
    pub fn fork(source: PathBuf, path: PathBuf) -> Result<Self, Error> {
        let (_, records) = Self::load(source)?;
        let mut history = Self::create(path)?;
        match records.into_iter().try_for_each(|record| history.add(record)) {
            Ok(()) => Ok(history),
            Err(error) => Self::delete(history.path).and(Err(error)),
        }
    }

    pub fn delete(path: PathBuf) -> Result<(), Error> {
        match fs::remove_file(&path) {
            Err(source) if source.kind() != ErrorKind::NotFound => Err(Error::Storage { path, source }),
            _ => Ok(()),
        }
    }

    /// Picks up what an agent for another model has added to the session since this one last looked.
    pub async fn catch_up(&mut self) -> Result<(), Error> {
        if !fs::metadata(&self.path).is_ok_and(|file| file.len() == self.length) {
            let path = self.path.clone();
            let (history, _) = tokio::task::spawn_blocking(|| Self::load(path)).await??;
            *self = history;
        }
        Ok(())
    }

    /// Stores a reply and returns its calls. An empty reply is left out, since providers refuse to be sent one.
    pub fn add_reply(&mut self, mut reply: Reply) -> Result<Vec<Call>, Error> {
        if reply.text.trim().is_empty() && reply.calls.is_empty() {
            return Ok(Vec::new());
        }
        let mut calls: Vec<Call> = Vec::new();
        for mut call in reply.calls {
            // Some local servers leave ids out or repeat them; the client and the next provider need sound ones.
            let taken = self.context.has_call(&call.id) || calls.iter().any(|other| other.id == call.id);
            if taken || !is_identifier(&call.id) {
                call.given_id = Some(std::mem::replace(&mut call.id, crate::new_id())).filter(|id| !id.is_empty());
            }
            if !is_identifier(&call.name) {
                call.name = "invalid_name".into();
            }
            calls.push(call);
        }
        reply.calls = calls.clone();
        self.add(Record::Reply(reply)).map(|()| calls)
    }

    /// Not async, so that a cancellation cannot come between the file and the context.
    pub fn add(&mut self, record: Record) -> Result<(), Error> {
        self.append(&record).map_err(|source| Error::Storage { path: self.path.clone(), source })?;
        self.context.apply(record);
        Ok(())
    }

    fn append(&mut self, line: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(line)?;
        line.push(b'\n');
        let mut file = OpenOptions::new().write(true).open(&self.path)?;
        // Whatever lies past the last whole line is the remains of a write that failed.
        file.set_len(self.length)?;
        io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
        file.write_all(&line)?;
        self.length += line.len() as u64;
        Ok(())
    }
}

fn is_identifier(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
