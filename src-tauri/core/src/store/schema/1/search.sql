-- A row for each entry, by its key. It holds no text, only the short pieces of words that `search::text` cuts.
CREATE VIRTUAL TABLE search USING fts5 (pieces, content = '', contentless_delete = 1, detail = none, tokenize = ascii);

-- Entries that have come, changed or gone since they were indexed. Streaming pays for this mark alone.
CREATE TABLE unindexed (
    entry INTEGER PRIMARY KEY,
    -- New with each change, so that an indexer can tell that the text it read is no longer the entry's.
    stamp INTEGER NOT NULL DEFAULT (random())
) STRICT;

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO unindexed (entry) VALUES (new.key) ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER entry_changed AFTER UPDATE ON entries BEGIN
    INSERT INTO unindexed (entry) VALUES (new.key) ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    INSERT INTO unindexed (entry) VALUES (old.key) ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER entry_grew AFTER INSERT ON appends BEGIN
    INSERT INTO unindexed (entry) SELECT key FROM entries WHERE thread = new.thread AND id = new.entry
    ON CONFLICT DO UPDATE SET stamp = random();
END;
