// Add (:Plan)-[:HAS_OPERATION]->(:Operation)-[:CONSUMES|PRODUCES|YIELDS]->(:Field),
// and (:Plan)-[:HAS_STEP]->(:Step)-[:COMBINES]->(:Operation).
// Parameters: $plans
UNWIND $plans AS plan
CREATE (p:Plan {id: plan.id})
WITH p, plan
CALL (p, plan) {
  UNWIND plan.fields AS field
  CREATE (p)-[:_HAS_FIELD]->(f:Field) SET f = field
  RETURN collect(f) AS fields
}
CALL (plan, fields) {
  UNWIND plan.computed AS pair
  WITH fields[pair[0]] AS field, fields[pair[1]] AS source
  CREATE (field)-[:COMPUTED_FROM]->(source)
}
CALL (p, plan, fields) {
  UNWIND plan.operations AS operation
  CREATE (p)-[:HAS_OPERATION]->(o:Operation) SET o = operation.properties
  FOREACH (f IN [i IN operation.inputs | fields[i]] | CREATE (o)-[:CONSUMES]->(f))
  FOREACH (f IN [i IN operation.outputs | fields[i]] | CREATE (o)-[:PRODUCES]->(f))
  FOREACH (n IN range(1, size(operation.schema)) |
    FOREACH (f IN [fields[operation.schema[n - 1]]] | CREATE (o)-[:YIELDS {position: n}]->(f))
  )
  RETURN collect(o) AS operations
}
CALL (plan, operations) {
  UNWIND range(0, size(operations) - 1) AS n
  UNWIND plan.operations[n].follows AS before
  WITH operations[n] AS operation, operations[before] AS earlier
  CREATE (operation)-[:FOLLOWS]->(earlier)
}
UNWIND plan.steps AS step
CREATE (p)-[:HAS_STEP]->(s:Step) SET s = step.properties
FOREACH (o IN [i IN step.operations | operations[i]] | CREATE (s)-[:COMBINES]->(o))
