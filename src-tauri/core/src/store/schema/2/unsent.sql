-- What the user has typed into a thread's forms, comments and dialogs, and has neither sent nor cancelled.
CREATE TABLE unsent (
    thread INTEGER NOT NULL REFERENCES threads (key) ON DELETE CASCADE,
    name   TEXT NOT NULL,
    text   TEXT NOT NULL,
    UNIQUE (thread, name)
) STRICT;
