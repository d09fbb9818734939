-- A JSON array of real paths.
ALTER TABLE threads ADD COLUMN added_folders TEXT NOT NULL DEFAULT '[]';
CREATE INDEX added_steps ON details (thread, entry) WHERE part = 'addedStep';
