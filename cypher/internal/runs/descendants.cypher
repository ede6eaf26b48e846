// Which runs are part of this one, at any depth?
// Parameters: $key
MATCH (r:Run {_key: $key})<-[:PART_OF*1..]-(part:Run) USING INDEX SEEK r:Run(_key)
WITH DISTINCT part
RETURN part._key
