-- What a reader first sees of a long entry's `body`, or of its `input` or `output`. It can be made again from those.
CREATE TABLE excerpts (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    entry  INTEGER NOT NULL,
    part   TEXT NOT NULL,
    json   TEXT NOT NULL,
    UNIQUE (thread, entry, part)
) STRICT;
