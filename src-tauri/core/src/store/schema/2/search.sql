-- The index now holds a reply without its Markdown, and a call with its output and diffs.
INSERT OR IGNORE INTO unindexed (key) SELECT key FROM entries;
