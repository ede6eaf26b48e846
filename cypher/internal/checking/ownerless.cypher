// Which nodes of the view have no id, or belong to nothing? It reads every one.
// Parameters: $size
CALL () {
  MATCH (n:Name|Dataset|Job|Plan|Version) WHERE NOT (n.id IS :: STRING NOT NULL AND n.id > '')
  RETURN n
  UNION ALL MATCH (n:Run) WHERE NOT (n._key IS :: STRING NOT NULL AND n._key > '') RETURN n
  UNION ALL MATCH (n:Column) WHERE NOT EXISTS { (n)<-[:HAS_COLUMN]-(:Dataset) } RETURN n
  UNION ALL MATCH (n:Gap) WHERE n.load IS NULL AND NOT EXISTS { (n)<-[:HAS_GAP]-(:Dataset) } RETURN n
  UNION ALL MATCH (n:Operation|Step|Field)
  WHERE NOT EXISTS { (n)<-[:HAS_OPERATION|HAS_STEP|_HAS_FIELD]-(:Plan) } RETURN n
}
RETURN elementId(n) AS id, head(labels(n)) AS label, toStringOrNull(n.name) AS name LIMIT $size
