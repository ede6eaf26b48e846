// Which rows of this dataset were dropped, by which job and why?
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $job = null         the job that dropped them, or null for any
//   $namespace = null   its namespace, or null for any
//   $limit = null       the most rows to list, or null for all
MATCH (given:Name {prefix: left($dataset, 1000)}) USING INDEX SEEK given:Name(prefix)
WHERE given.name = $dataset AND coalesce($namespace, given.namespace) = given.namespace
MATCH (given)-[:NAMES]->(named)
WITH DISTINCT named
MATCH (named)-[:HAS_VERSION]->()-[:ADDED]->()<-[:_TOUCHES]-(load)
WHERE coalesce($job, load.job) = load.job
WITH DISTINCT named, load
MATCH (discard:Discard {load: load.id}) USING INDEX SEEK discard:Discard(load)
MATCH (discard)<-[:HAS_DISCARD]-(row)
MATCH (batch:Batch {id: row._batch})<-[:ADDED]-()<-[:HAS_VERSION]-(holder) WHERE holder = named
RETURN DISTINCT named.namespace AS namespace, named.name AS dataset, batch.version AS version,
       row._key AS key, batch.file AS file, row._line AS line, discard.job AS job,
       discard.run AS run, discard.reason AS reason, discard.exact AS exact,
       (discard.batch IS NULL OR EXISTS { (:Batch {id: discard.batch})<-[:CURRENT]-() })
         AND NOT EXISTS { // a later run of an incremental job took the row after all
           MATCH (row)<-[:DERIVED_FROM|ORIGINATES_FROM]-(child) WHERE load:Batch AND load.plan IS NULL
           MATCH (later:Batch {id: child._batch, _name: load._name}) WHERE later.ingest > load.ingest
         } AS current,
       row._batch + ':' + row._position AS id, row
ORDER BY namespace, dataset, version, line, job, reason
LIMIT coalesce(toInteger($limit), 9223372036854775807)
