// How many of the runs that are part of each of these, at any depth, had failed by then?
// Parameters: $keys, $time
UNWIND $keys AS key
MATCH (run:Run {_key: key})
CALL (run) {
  MATCH (run)<-[:PART_OF*1..]-(part:Run)
  RETURN DISTINCT part
}
WITH key, run, part
WHERE part <> run AND part.state IN ['failed', 'aborted']
  AND ($time IS NULL OR datetime(coalesce(part.ended, $time)) <= datetime($time))
RETURN key, count(part) AS count
