// Which operations make this column, in the jobs that write it?
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $column             the name of the column
//   $namespace = null   its namespace, or null for any
MATCH (given:Name {prefix: left($dataset, 1000)}) USING INDEX SEEK given:Name(prefix)
WHERE given.name = $dataset AND coalesce($namespace, given.namespace) = given.namespace
MATCH (given)-[:NAMES]->(named)
WITH DISTINCT named
WITH named, [(named)<-[:NAMES]-(name) | name.id] AS names
MATCH (named)<-[:ACCESSES {access: 'write'}]-(job)-[:HAS_PLAN]->(plan)-[:HAS_OPERATION]->(write)
WHERE write.type = 'write' AND write._name IN names
WITH job, plan, write, [(write)-[:CONSUMES]->(f) WHERE toLower(f.name) = toLower($column) | f] AS own
WITH job, plan, write,
     CASE own WHEN [] THEN [(write)-[:CONSUMES]->(f {name: '*'}) | f] ELSE own END AS fields
WHERE fields <> []
// Breadth first, since each step goes against one relationship and along the next.
WITH job, plan, reduce(walk = {seen: [write], frontier: fields}, step IN range(1, 100000) |
  CASE WHEN walk.frontier = [] THEN walk ELSE head(COLLECT {
    WITH COLLECT {
      UNWIND walk.frontier AS field
      MATCH (field)<-[:PRODUCES]-(operation) WHERE NOT operation IN walk.seen
      RETURN DISTINCT operation
    } AS new
    RETURN {seen: walk.seen + new,
            frontier: COLLECT { UNWIND new AS each MATCH (each)-[:CONSUMES]->(f) RETURN DISTINCT f }}
  }) END
).seen AS operations, head(COLLECT {
  MATCH (plan)<-[executed:EXECUTED]-(run)<-[:HAS_RUN]-(job)
  RETURN [executed.times, run.started] ORDER BY datetime(run.started) DESC LIMIT 1
}) AS latest
UNWIND operations AS operation
WITH DISTINCT job, plan, operation, latest
RETURN job.name AS job, operation.position AS position, operation.name AS operation,
       operation.type AS type, operation.dataset AS dataset,
       COLLECT { MATCH (operation)-[:CONSUMES]->(f) RETURN f.name ORDER BY f.name } AS inputs,
       COLLECT { MATCH (operation)-[:PRODUCES]->(f) RETURN f.name ORDER BY f.name } AS outputs,
       operation.shape AS shape, operation.description AS description,
       operation.expression AS expression,
       coalesce(latest[0][operation.position - 1], latest[1]) AS time
ORDER BY job, plan.id, position
