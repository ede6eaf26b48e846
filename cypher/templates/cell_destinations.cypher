// In which current cells and discards does this value end up?
// It narrows the rows by the column lineage that is current, where `trace` uses that of each
// load's time. `exact` is false where the answer may be too wide, or that lineage is newer.
// It leaves out the row links that `repair` inferred.
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $column             the name of the column
//   $key                the key of the row; a composite one is a JSON array of texts
//   $namespace = null   its namespace, or null for any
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
MATCH (named)-[:HAS_COLUMN]->(first {name: $column})
WITH collect({row: start, part: first, exact: true}) AS starts
// Breadth first over pairs of a row and a column, which no path pattern can express.
// Where no column lineage is known, the dataset stands in for the column: the whole row.
WITH reduce(
  walk = {frontier: starts, seen: starts, steps: [cell IN starts | {far: cell, depth: 0}]},
  depth IN range(1, 10000) |
  CASE WHEN walk.frontier = [] THEN walk ELSE head(COLLECT {
    WITH COLLECT {
      UNWIND walk.frontier AS near
      WITH near, near.row AS row, near.part AS part
      MATCH (row)<-[own:DERIVED_FROM|ORIGINATES_FROM]-(other)
      WHERE (type(own) = 'DERIVED_FROM' OR own.sole)
        AND (own.link IS NULL OR own.basis <> 'inferred' AND EXISTS { MATCH (:Load {id: own.link}) })
      OPTIONAL MATCH (other:RowSet) (()<-[:DERIVED_FROM]-(:RowSet))* ()<-[onward:DERIVED_FROM]-(beyond:Row)
      WITH near, row, part, coalesce(onward, own) AS e, coalesce(beyond, other) AS next
      MATCH (batch:Batch {id: next._batch}) USING INDEX SEEK batch:Batch(id)
      MATCH (batch)<-[:ADDED]-()<-[:HAS_VERSION]-(there)
      MATCH (load:Load {id: coalesce(e.link, next._batch)}) USING INDEX SEEK load:Load(id)
      OPTIONAL MATCH (part)<-[:HAS_COLUMN]-(here)
      OPTIONAL MATCH (there)-[known:DERIVED_FROM]->(here) WHERE known.opaque IS NULL
      OPTIONAL MATCH (part)<-[c:DERIVED_FROM]-(far)<-[:HAS_COLUMN]-(there)
      // In a self-join, take the columns of the read that the pointer is named after.
      OPTIONAL MATCH (there)-[:HAS_COLUMN]->()-[read:DERIVED_FROM]->()
      WHERE e.via IS NOT NULL AND read.via = e.via
      WITH DISTINCT near, next, there, far, known IS NULL AS whole,
           near.exact AND e.exact AND c.exact AND coalesce(c.via, '') = coalesce(e.via, '')
             AND there._columns_at <= load._at AS exact,
           far IS NOT NULL AND (read IS NULL OR c.via = e.via)
             AND coalesce(far.name IN e.columns, true) AS flows
      WHERE whole OR flows
      WITH near, next, CASE WHEN whole THEN there ELSE far END AS part, NOT whole AND exact AS exact
      RETURN {near: [near.row, near.part], far: {row: next, part: part, exact: exact}, depth: depth}
    } AS steps
    WITH steps, COLLECT {
      UNWIND steps AS step WITH DISTINCT step.far AS far WHERE NOT far IN walk.seen RETURN far
    } AS new
    RETURN {frontier: new, seen: walk.seen + new, steps: walk.steps + steps}
  }) END
).steps AS steps
UNWIND steps AS step
WITH [step.far.row, step.far.part] AS cell, min(step.depth) AS depth, max(step.far.exact) AS exact,
     collect(step.near) AS before
WITH cell, cell[0] AS row, depth, exact, before
MATCH (batch:Batch {id: row._batch})<-[:ADDED]-(version)<-[:HAS_VERSION]-(dataset)
WHERE row:Row
WITH cell, row, depth, exact, before, batch, version, dataset, EXISTS { (dataset)-[:CURRENT]->(batch) } AND NOT EXISTS {
  MATCH (dataset)-[:CURRENT]->(later {mode: 'upsert'})
  WHERE [later.ingest, later.version] > [batch.ingest, batch.version]
  MATCH (:Row {_batch: later.id, _key: row._key})
} AS current
WITH cell, row, depth, exact, before, batch, version, dataset, current, COLLECT {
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
WITH collect({cell: cell, depth: depth, exact: exact, before: before, batch: batch, version: version,
              dataset: dataset, current: current, discards: discards}) AS reached,
     collect(CASE WHEN current OR discards <> [] THEN cell END) AS ends
// Work back from the current cells and the discards, to the cells that lead to them.
WITH reached, ends, reduce(back = {passed: [], frontier: ends}, round IN range(0, size(reached)) |
  CASE WHEN back.frontier = [] THEN back ELSE head([new IN [COLLECT {
    UNWIND [found IN reached WHERE found.cell IN back.frontier] AS found
    UNWIND found.before AS near
    WITH found, near WHERE near <> found.cell AND NOT near IN back.passed
    RETURN DISTINCT near
  }] | {passed: back.passed + new, frontier: new}]) END
).passed AS passed
UNWIND reached AS found
WITH passed, found.cell AS cell, found.cell[0] AS row, found.depth AS depth, found.exact AS exact,
     found.batch AS batch, found.version AS version, found.dataset AS dataset,
     found.current AS current, found.discards AS discards
WHERE discards <> [] OR (current AND NOT cell IN passed)
WITH depth, dataset, version, row, batch, exact, discards,
     CASE WHEN 'Column' IN labels(cell[1]) THEN cell[1].name END AS column
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset, version.number AS version,
       row._key AS key, column, head([
         property IN keys(row)
         WHERE toLower(property) = CASE left(column, 1) WHEN '_' THEN '_' ELSE '' END + toLower(column)
         | row[property]
       ]) AS value, batch.file AS file, row._line AS line, discards, exact
ORDER BY depth, namespace, dataset, version, line, column
