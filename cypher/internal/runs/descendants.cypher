// Which runs are part of this one, at any depth?
// Parameters: $key
MATCH (:Run {_key: $key})<-[:PART_OF*1..]-(part:Run)
WITH DISTINCT part
RETURN part._key
