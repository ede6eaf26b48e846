// How many child runs had begun by then, and which are the first few, with failed ones ahead?
// Parameters: $key, $time, $limit
MATCH (r:Run {_key: $key})<-[:PART_OF]-(child:Run) USING INDEX SEEK r:Run(_key)
WHERE $time IS NULL OR datetime(coalesce(child.started, child.ended, $time)) <= datetime($time)
WITH child ORDER BY child.state IN ['failed', 'aborted'] DESC, datetime(child.started), child._key
WITH collect(child._key) AS keys
RETURN size(keys) AS count, keys[..$limit] AS keys
