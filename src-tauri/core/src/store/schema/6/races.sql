-- A JSON object with the race's `id` and `title`, and the thread's `number` in it.
ALTER TABLE threads ADD COLUMN race TEXT;
ALTER TABLE threads ADD COLUMN is_kept INTEGER NOT NULL DEFAULT 0;
CREATE INDEX threads_by_race ON threads (race ->> 'id') WHERE race IS NOT NULL;
