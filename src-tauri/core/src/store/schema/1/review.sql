-- The images of prompts, sent or not.
CREATE TABLE images (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    id     TEXT NOT NULL,
    kind   TEXT NOT NULL,
    bytes  BLOB NOT NULL,
    UNIQUE (thread, id)
) STRICT;
