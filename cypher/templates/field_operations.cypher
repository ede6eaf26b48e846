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
// Breadth first, since a step may go against one relationship and along the next. A field comes
// from all that its operation consumes, unless the plan tells each field's own inputs, as Spark's do.
WITH job, plan, write, reduce(walk = {seen: fields, frontier: fields}, step IN range(1, 100000) |
  CASE WHEN walk.frontier = [] THEN walk ELSE head(COLLECT {
    WITH COLLECT {
      UNWIND walk.frontier AS field
      MATCH (field)-[:COMPUTED_FROM]->(f) WHERE NOT f IN walk.seen
      RETURN f
      UNION
      UNWIND walk.frontier AS field
      MATCH (field)<-[:PRODUCES]-(operation)
      WHERE NOT (field)-[:COMPUTED_FROM]->() AND NOT (operation)-[:YIELDS]->()
      WITH DISTINCT operation
      MATCH (operation)-[:CONSUMES]->(f) WHERE NOT f IN walk.seen
      RETURN f
    } AS new
    RETURN {seen: walk.seen + new, frontier: new}
  }) END
).seen AS passed, head(COLLECT {
  MATCH (plan)<-[executed:EXECUTED]-(run)<-[:HAS_RUN]-(job)
  RETURN [executed.times, run.started] ORDER BY datetime(run.started) DESC LIMIT 1
}) AS latest
UNWIND [write] + COLLECT {
  UNWIND passed AS field MATCH (field)<-[:PRODUCES]-(maker) RETURN DISTINCT maker
} AS operation
// Of a Spark operation, which makes many fields at once, show the part that concerns this column.
WITH DISTINCT job, plan, operation, latest, passed, EXISTS { (operation)-[:YIELDS]->() } AS narrow
WITH job, plan, operation, latest, narrow, COLLECT {
  MATCH (operation)-[:PRODUCES]->(f) WHERE NOT narrow OR f IN passed RETURN f ORDER BY f.name
} AS made, passed
RETURN job.name AS job, operation.position AS position, operation.name AS operation,
       operation.type AS type, operation.dataset AS dataset,
       COLLECT {
         MATCH (operation)-[:CONSUMES]->(f)
         WHERE NOT narrow OR (made = [] AND f IN passed AND toLower(f.name) = toLower($column))
            OR any(each IN made WHERE (each)-[:COMPUTED_FROM]->(f))
         RETURN f.name ORDER BY f.name
       } AS inputs,
       [f IN made | f.name] AS outputs,
       operation.shape AS shape, operation.description AS description,
       coalesce(CASE WHEN narrow AND size(made) = 1 THEN made[0].expression END,
                operation.expression) AS expression,
       coalesce(latest[0][operation.position - 1], latest[1]) AS time
ORDER BY job, plan.id, position
