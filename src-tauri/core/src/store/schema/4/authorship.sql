-- The steps whose lines have been noted.
CREATE TABLE noted_steps (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    entry  INTEGER NOT NULL,
    UNIQUE (thread, entry)
) STRICT;

-- A file as a step left it. Each line is 8 bytes: its fingerprint, little-endian, whose lowest bit says whether the
-- step wrote it.
CREATE TABLE authorship (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    entry  INTEGER NOT NULL,
    path   TEXT NOT NULL,
    lines  BLOB NOT NULL,
    UNIQUE (thread, entry, path)
) STRICT;
CREATE INDEX authorship_by_path ON authorship (path);
