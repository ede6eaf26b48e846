// Which batches has a dataset had, with this number or id if one is given? Latest first.
// Parameters: $names, $at, $version, $limit
UNWIND $names AS name
MATCH (b:Batch) USING INDEX SEEK b:Batch(_name, ingest)
WHERE b._name = name AND b.ingest > 0 AND b._at <= $at
  AND ($version IS NULL OR $version IN [b.id, toString(b.version)])
WITH b ORDER BY b.ingest DESC, b.version DESC
WITH collect(b) AS batches, max(b.version) AS highest
RETURN size(batches) AS count, highest, [b IN batches[..$limit] | properties(b)] AS latest
