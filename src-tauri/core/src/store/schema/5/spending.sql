-- A thread's cost begins at what its session last reported.
UPDATE threads
SET memory = json_set(memory, '$.spending', json_object('totals', json_array(json(cost)), 'counted', json(cost)))
FROM (SELECT thread, info -> '$.usage.cost' AS cost FROM sessions WHERE json_valid(info))
WHERE thread = key AND cost ->> 'amount' > 0 AND json_valid(memory);
