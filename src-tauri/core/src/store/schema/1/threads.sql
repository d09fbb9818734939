CREATE TABLE projects (
    path      TEXT PRIMARY KEY,
    opened_at INTEGER NOT NULL
) STRICT;

CREATE TABLE preferences (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE threads (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    cwd        TEXT NOT NULL REFERENCES projects (path) ON UPDATE CASCADE,
    created_at INTEGER NOT NULL,

    -- Any process may set these at any time.
    user_title TEXT,
    draft      TEXT NOT NULL DEFAULT '',
    unread     INTEGER NOT NULL DEFAULT 0,

    -- The rest is written under the thread's file lock, and each write raises `revision`.
    revision   INTEGER NOT NULL DEFAULT 0,
    title      TEXT NOT NULL DEFAULT '',
    model      TEXT,
    updated_at INTEGER NOT NULL,
    total      INTEGER NOT NULL DEFAULT 0,
    -- The prompt's entry, while a turn runs.
    open_turn  INTEGER,
    -- The prompt's entry, if the last turn failed or was interrupted.
    retry      INTEGER,
    queue      TEXT NOT NULL DEFAULT '[]',
    memory     TEXT NOT NULL DEFAULT '{}'
) STRICT;
CREATE INDEX threads_by_project ON threads (cwd);

-- Apart from `threads`, whose row is written for every batch: a list of commands can be large.
CREATE TABLE sessions (
    thread INTEGER PRIMARY KEY REFERENCES threads (key) ON DELETE CASCADE,
    info   TEXT NOT NULL
) STRICT;

CREATE TABLE entries (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    id     INTEGER NOT NULL,
    at     INTEGER NOT NULL,
    body   TEXT NOT NULL,
    UNIQUE (thread, id)
) STRICT;

-- Text that arrived after its entry was stored, in rowid order. It is joined to the entry when a turn ends.
CREATE TABLE appends (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    entry  INTEGER NOT NULL,
    text   TEXT NOT NULL
) STRICT;
CREATE INDEX appends_by_entry ON appends (thread, entry);

-- The large parts of an entry: `input`, `output` and `changes`.
CREATE TABLE details (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    entry  INTEGER NOT NULL,
    part   TEXT NOT NULL,
    json   TEXT NOT NULL,
    UNIQUE (thread, entry, part)
) STRICT;
