// Add (:Plan)-[:HAS_OPERATION]->(:Operation)-[:CONSUMES|PRODUCES]->(:Field),
// and (:Plan)-[:HAS_STEP]->(:Step)-[:COMBINES]->(:Operation).
// Parameters: $plans
UNWIND $plans AS plan
CREATE (p:Plan {id: plan.id})
WITH p, plan
CALL (plan) {
  UNWIND plan.fields AS field
  CREATE (f:Field) SET f = field
  RETURN collect(f) AS fields
}
CALL (p, plan, fields) {
  UNWIND plan.operations AS operation
  CREATE (p)-[:HAS_OPERATION]->(o:Operation) SET o = operation.properties
  FOREACH (f IN [i IN operation.inputs | fields[i]] | CREATE (o)-[:CONSUMES]->(f))
  FOREACH (f IN [i IN operation.outputs | fields[i]] | CREATE (o)-[:PRODUCES]->(f))
  RETURN collect(o) AS operations
}
UNWIND plan.steps AS step
CREATE (p)-[:HAS_STEP]->(s:Step) SET s = step.properties
FOREACH (o IN [i IN step.operations | operations[i]] | CREATE (s)-[:COMBINES]->(o))
