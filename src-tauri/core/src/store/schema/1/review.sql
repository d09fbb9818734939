-- The images of prompts, sent or not.
CREATE TABLE images (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    id     TEXT NOT NULL,
    kind   TEXT NOT NULL,
    bytes  BLOB NOT NULL,
    UNIQUE (thread, id)
) STRICT;

-- A turn's or a restore's changes are the `step` part of its entry.
CREATE INDEX steps ON details (thread, entry) WHERE part = 'step';

-- What the user has seen or kept, by the id of a file's change or of a hunk.
CREATE TABLE marks (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    id     TEXT NOT NULL,
    kept   INTEGER NOT NULL,
    UNIQUE (thread, id)
) STRICT;

CREATE TABLE rules (
    project TEXT REFERENCES projects (path) ON UPDATE CASCADE ON DELETE CASCADE,
    rule    TEXT NOT NULL
) STRICT;

-- The folders that have checkpoints.
CREATE TABLE recorded_folders (
    path      TEXT PRIMARY KEY,
    used_at   INTEGER NOT NULL,
    pruned_at INTEGER NOT NULL
) STRICT;
