CREATE TABLE projects (
    path      TEXT PRIMARY KEY,
    opened_at INTEGER NOT NULL
) STRICT;

CREATE TABLE preferences (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- `path` is the folder in the worktree that matches the project's, which may lie deep in its repository.
CREATE TABLE worktrees (
    path    TEXT PRIMARY KEY,
    root    TEXT NOT NULL,
    project TEXT NOT NULL REFERENCES projects (path) ON UPDATE CASCADE,
    branch  TEXT NOT NULL
) STRICT;

CREATE TABLE threads (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    project    TEXT NOT NULL REFERENCES projects (path) ON UPDATE CASCADE,
    -- Where the agent works: the project, or a worktree on `branch`.
    cwd        TEXT NOT NULL,
    branch     TEXT,
    created_at INTEGER NOT NULL,

    -- Any process may set these at any time.
    user_title TEXT,
    draft      TEXT NOT NULL DEFAULT '',
    unread     INTEGER NOT NULL DEFAULT 0,
    pinned     INTEGER NOT NULL DEFAULT 0,
    archived   INTEGER NOT NULL DEFAULT 0,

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
CREATE INDEX threads_by_project ON threads (project);

-- The latest change to each thread that a list would show, for windows in other processes to follow.
CREATE TABLE news (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    thread TEXT NOT NULL UNIQUE
) STRICT;

CREATE TRIGGER thread_added AFTER INSERT ON threads BEGIN
    REPLACE INTO news (thread) VALUES (new.id);
END;
CREATE TRIGGER thread_changed AFTER UPDATE ON threads
WHEN (old.cwd, old.project, old.user_title, old.unread, old.pinned, old.archived, old.title, old.model, old.updated_at,
      old.open_turn, old.total > 0, old.draft = '')
    IS NOT (new.cwd, new.project, new.user_title, new.unread, new.pinned, new.archived, new.title, new.model,
            new.updated_at, new.open_turn, new.total > 0, new.draft = '')
BEGIN
    DELETE FROM news WHERE thread = new.id;
    INSERT INTO news (thread) VALUES (new.id);
END;
CREATE TRIGGER thread_deleted AFTER DELETE ON threads BEGIN
    DELETE FROM news WHERE thread = old.id;
    INSERT INTO news (thread) VALUES (old.id);
END;

-- Apart from `threads`, whose row is written for every batch: a list of commands can be large.
CREATE TABLE sessions (
    thread INTEGER PRIMARY KEY REFERENCES threads (key) ON DELETE CASCADE,
    info   TEXT NOT NULL
) STRICT;

CREATE TABLE entries (
    key    INTEGER PRIMARY KEY,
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
