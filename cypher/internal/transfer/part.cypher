// What does the catalog hold of this kind? An export calls each item a line.
// Parameters: $kind
CALL () {
  WITH 1 AS once WHERE $kind = 'name'
  MATCH (n:Name) RETURN n {.namespace, .name, dataset: n._dataset} AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'alias'
  MATCH (other:Name)-[said:_ALIAS]->(preferred) WHERE said.why <> 'spelling'
  RETURN said {.*, other: other.id, preferred: preferred.id} AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'statement'
  MATCH (s:_Statement) RETURN s {.*, mentions: [(s)-[:_MENTIONS]->(n) | n.id]} AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'load'
  MATCH (l:Load) RETURN properties(l) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'touch'
  MATCH (l:Load)-[e:_TOUCHES]->(b) RETURN e {.*, load: l.id, batch: b.id} AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'reuse'
  MATCH (i:_Ingest)-[:_REUSES]->(b) RETURN {ingest: i.id, batch: b.id} AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'ingest' MATCH (n:_Ingest) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'body' MATCH (n:_Body) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'fact' MATCH (n:_Fact) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'revision' MATCH (n:_Revision) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'story' MATCH (n:_Story) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'message' MATCH (n:_Message) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'repeats' MATCH (n:_Repeats) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'horizon' MATCH (n:_Horizon) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'tombstone' MATCH (n:_Tombstone) RETURN properties(n) AS item
  UNION ALL
  WITH 1 AS once WHERE $kind = 'import' MATCH (n:_Import) RETURN properties(n) AS item
}
RETURN item
