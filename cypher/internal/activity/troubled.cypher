// Which datasets have a failed write, a newer input or a gap, and which jobs have a gap?
// Parameters: $earliest
RETURN COLLECT {
  MATCH (d:Dataset {_failed: true}) RETURN d.id AS id
  UNION
  MATCH (d:Dataset {_has_gaps: true}) RETURN d.id AS id
  UNION
  MATCH (d:Dataset) USING INDEX SEEK d:Dataset(_updated) WHERE d._updated >= $earliest
    AND any(at IN [(d)-[:DERIVED_FROM]->(source) | source._updated] WHERE at > d._updated)
  RETURN d.id AS id
} AS datasets, COLLECT { MATCH (j:Job {_has_gaps: true}) RETURN j.id } AS jobs
