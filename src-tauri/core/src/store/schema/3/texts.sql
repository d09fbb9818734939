-- The texts of edited files, which the `changes` part of an entry names by digest.
CREATE TABLE texts (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    path   TEXT NOT NULL,
    -- The text that this one is made from, and how many such steps lead to one that is stored whole.
    base   TEXT,
    depth  INTEGER NOT NULL,
    pieces TEXT NOT NULL,
    UNIQUE (thread, digest)
) STRICT;
CREATE INDEX texts_by_path ON texts (thread, path);
