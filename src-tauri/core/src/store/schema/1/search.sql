-- A row for each entry, by its key, and for each thread's title, by the thread's key less 2^40.
-- It holds no text, only the short pieces of words that `search::text` cuts.
CREATE VIRTUAL TABLE search USING fts5 (pieces, content = '', contentless_delete = 1, detail = none, tokenize = ascii);

-- The rows of `search` whose texts have come, changed or gone. Streaming pays for this mark alone.
CREATE TABLE unindexed (
    key   INTEGER PRIMARY KEY,
    -- New with each change, so that an indexer can tell that the text it read is out of date.
    stamp INTEGER NOT NULL DEFAULT (random())
) STRICT;

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO unindexed (key) VALUES (new.key) ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER entry_changed AFTER UPDATE ON entries BEGIN
    INSERT INTO unindexed (key) VALUES (new.key) ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
    INSERT INTO unindexed (key) VALUES (old.key) ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER entry_grew AFTER INSERT ON appends BEGIN
    INSERT INTO unindexed (key) SELECT key FROM entries WHERE thread = new.thread AND id = new.entry
    ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER title_added AFTER INSERT ON threads BEGIN
    INSERT INTO unindexed (key) VALUES (new.key - (1 << 40)) ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER title_changed AFTER UPDATE ON threads
WHEN (old.title, old.user_title) IS NOT (new.title, new.user_title) BEGIN
    INSERT INTO unindexed (key) VALUES (new.key - (1 << 40)) ON CONFLICT DO UPDATE SET stamp = random();
END;
CREATE TRIGGER title_deleted AFTER DELETE ON threads BEGIN
    INSERT INTO unindexed (key) VALUES (old.key - (1 << 40)) ON CONFLICT DO UPDATE SET stamp = random();
END;
