// Add (:Plan)-[:HAS_OPERATION]->(:Operation)-[:CONSUMES|PRODUCES]->(:Field).
// Parameters: $plans
UNWIND $plans AS plan
CREATE (p:Plan {id: plan.id})
WITH p, plan
CALL (plan) {
  UNWIND plan.fields AS field
  CREATE (f:Field) SET f = field
  RETURN collect(f) AS fields
}
UNWIND plan.operations AS operation
CREATE (p)-[:HAS_OPERATION]->(o:Operation) SET o = operation.properties
FOREACH (f IN [i IN operation.inputs | fields[i]] | CREATE (o)-[:CONSUMES]->(f))
FOREACH (f IN [i IN operation.outputs | fields[i]] | CREATE (o)-[:PRODUCES]->(f))
