// Which current rows and discards does this row lead to, step by step?
// It takes an absolute pointer only where a row has no relative one.
// The limit counts the superseded rows that it passes too, so `truncated` says if it was reached.
// It leaves out the row links that `repair` inferred.
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $key                the key of the row; a composite one is a JSON array of texts
//   $namespace = null   its namespace, or null for any
//   $limit = null       the most nodes to visit from each start, or null for all
MATCH (given:Name {prefix: left($dataset, 1000)}) USING INDEX SEEK given:Name(prefix)
WHERE given.name = $dataset AND coalesce($namespace, given.namespace) = given.namespace
MATCH (given)-[:NAMES]->(named)
WITH DISTINCT named
MATCH (named)-[:CURRENT]->(batch)
MATCH (start:Row {_batch: batch.id, _key: toString($key)}) USING INDEX SEEK start:Row(_batch, _key)
WHERE NOT EXISTS {
  MATCH (named)-[:CURRENT]->(later {mode: 'upsert'})
  WHERE [later.ingest, later.version] > [batch.ingest, batch.version]
  MATCH (:Row {_batch: later.id, _key: start._key})
}
CALL (start) {
  MATCH path = (start)<-[:DERIVED_FROM|ORIGINATES_FROM*0..]-(row)
  WHERE all(e IN relationships(path) WHERE (type(e) = 'DERIVED_FROM' OR e.sole)
    AND (e.link IS NULL OR e.basis <> 'inferred' AND EXISTS { MATCH (:Load {id: e.link}) }))
  WITH row, min(length(path)) AS depth
  RETURN row, depth LIMIT coalesce(toInteger($limit), 9223372036854775807)
}
WITH row, min(depth) AS depth
MATCH (batch:Batch {id: row._batch})<-[:ADDED]-(version)<-[:HAS_VERSION]-(dataset)
WHERE row:Row
WITH row, depth, batch, version, dataset, EXISTS { (dataset)-[:CURRENT]->(batch) } AND NOT EXISTS {
  MATCH (dataset)-[:CURRENT]->(later {mode: 'upsert'})
  WHERE [later.ingest, later.version] > [batch.ingest, batch.version]
  MATCH (:Row {_batch: later.id, _key: row._key})
} AS current
WITH row, depth, batch, version, dataset, current, COLLECT {
  MATCH (row)-[:HAS_DISCARD]->(d) MATCH (by:Load {id: d.load})
  WITH d, by, d.batch IS NOT NULL AND NOT EXISTS { MATCH (:Batch {id: d.batch})<-[:CURRENT]-() } AS replaced
  // A later run of its job may have taken the row after all, or dropped it again.
  WHERE NOT (EXISTS {
      MATCH (row)<-[e:DERIVED_FROM|ORIGINATES_FROM]-(child)
      MATCH (later:Batch {id: child._batch}), (user:Load {id: coalesce(e.link, child._batch)})
      WHERE (replaced AND user.job = d.job AND EXISTS { (later)<-[:CURRENT]-() })
         OR (by:Batch AND by.plan IS NULL AND user._name = by._name AND user.ingest > by.ingest)
    } OR replaced AND EXISTS {
      MATCH (row)-[:HAS_DISCARD]->(newer {job: d.job}) MATCH (:Load {id: newer.load})
      WHERE newer.batch IS NULL OR EXISTS { MATCH (:Batch {id: newer.batch})<-[:CURRENT]-() }
    })
    // A superseded row's discard counts while the load that left it out leads on to current rows.
    AND (current OR d.batch IS NULL OR EXISTS {
      MATCH path = (:Batch {id: d.batch})<-[:_TOUCHES*0..]-(later)
      WHERE none(e IN relationships(path) WHERE e.attached)
      WITH DISTINCT later
      WHERE EXISTS { (later)<-[:CURRENT]-() } OR EXISTS {
        (later)-[:_TOUCHES {attached: true}]->()<-[e:CURRENT|_TOUCHES]-() WHERE NOT coalesce(e.attached, false)
      }
      RETURN later
    })
  RETURN DISTINCT d {.job, .run, .reason} AS discard ORDER BY discard.job, discard.reason
} AS discards
// Keep the rows that lead to a current row or a discard.
WITH collect({row: row, depth: depth, batch: batch, version: version, dataset: dataset,
              current: current, discards: discards}) AS reached,
     collect(CASE WHEN current OR discards <> [] THEN row END) AS ends
UNWIND reached AS found
WITH ends, coalesce(size(reached) >= toInteger($limit), false) AS truncated, found.row AS row,
     found.depth AS depth, found.batch AS batch, found.version AS version,
     found.dataset AS dataset, found.current AS current, found.discards AS discards
WHERE current OR discards <> [] OR any(next IN COLLECT {
  MATCH path = (row)<-[:DERIVED_FROM|ORIGINATES_FROM*1..]-(later)
  WHERE all(e IN relationships(path) WHERE (type(e) = 'DERIVED_FROM' OR e.sole)
    AND (e.link IS NULL OR e.basis <> 'inferred' AND EXISTS { MATCH (:Load {id: e.link}) }))
  RETURN DISTINCT later
} WHERE next IN ends)
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset, version.number AS version,
       row._key AS key, batch.file AS file, row._line AS line, batch.job AS job,
       coalesce(row._run, batch.run) AS run, current, discards, truncated,
       row._batch + ':' + row._position AS id, row
ORDER BY depth, namespace, dataset, version, line
