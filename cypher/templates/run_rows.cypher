// Which rows did this run load?
// Parameters:
//   $run                the id of the run
//   $job = null         its job, or null for any
//   $namespace = null   the job's namespace, or null for any
//   $limit = null       the most rows to list, or null for all
MATCH (run:Run {id: toString($run)}) USING INDEX SEEK run:Run(id)
MATCH (job)-[:HAS_RUN]->(run)-[:WROTE]->(version)-[:ADDED]->(batch)
WHERE coalesce($job, job.name) = job.name AND coalesce($namespace, job.namespace) = job.namespace
MATCH (version)<-[:HAS_VERSION]-(dataset)
MATCH (row:Row) USING INDEX SEEK row:Row(_batch, _key)
WHERE row._batch = batch.id AND row._key IS NOT NULL AND coalesce(row._run, batch.run) = run.id
RETURN job.name AS job, dataset.namespace AS namespace, dataset.name AS dataset,
       version.number AS version, row._key AS key, batch.file AS file, row._line AS line,
       row._batch + ':' + row._position AS id, row
ORDER BY job, namespace, dataset, version, line
LIMIT coalesce(toInteger($limit), 9223372036854775807)
