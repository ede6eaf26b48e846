// Set what these jobs access, use and plan. Which columns outside any schema did they use?
// Parameters: $jobs
UNWIND $jobs AS job
MATCH (j:Job {id: job.id})
WITH j, job, [(j)-[:USES]->(c) WHERE c.position IS NULL | c.id] AS used
CALL (j) { MATCH (j)-[old:ACCESSES|USES|HAS_PLAN]->() DELETE old }
CALL (j, job) { UNWIND job.plans AS id MATCH (p:Plan {id: id}) CREATE (j)-[:HAS_PLAN]->(p) }
CALL (j, job) { UNWIND job.columns AS id MATCH (c:Column {id: id}) CREATE (j)-[:USES]->(c) }
CALL (j, job) {
  UNWIND job.datasets AS access
  MATCH (d:Dataset {id: access[0]})
  CREATE (j)-[:ACCESSES {access: access[1]}]->(d)
}
UNWIND used AS column
RETURN column
