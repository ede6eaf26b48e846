// All that a walk up from the one dataset of this name, or from its column, will ask for.
// It gives no record if there is not just one. The parts are as in the other queries here.
// Parameters: $dataset, $namespace, $column, $limit
MATCH (given:Name {prefix: left($dataset, 1000)}) USING INDEX SEEK given:Name(prefix)
WHERE given.name = $dataset AND coalesce($namespace, given.namespace) = given.namespace
MATCH (given)-[:NAMES]->(named)
WITH collect(DISTINCT named) AS found WHERE size(found) = 1
WITH found[0] AS named
WITH named, CASE WHEN $column IS NOT NULL THEN [(named)-[:HAS_COLUMN]->(c) | c] END AS own
CALL (named, own) {
  UNWIND coalesce([c IN own WHERE c.name = $column OR c.name STARTS WITH $column + '.'], [named]) AS start
  MATCH (start)-[:DERIVED_FROM*0..]->(node)
  WITH DISTINCT node LIMIT $limit
  RETURN collect(CASE WHEN own IS NOT NULL THEN node END) AS columns,
         collect(coalesce(head([(node)<-[:HAS_COLUMN]-(d) | d]), node)) AS holders
}
WITH named, own, columns, COLLECT { UNWIND holders + named AS d RETURN DISTINCT d } AS datasets
RETURN named.id AS id, [c IN own | properties(c)] AS own, [c IN columns | properties(c)] AS columns,
  [d IN datasets | [
    d {.id, .namespace, .name, .description, .owners, .tags, .has_schema, .generated,
       .dropped, .stops, .key, ._foreign_keys, ._occasions, ._aliases},
    [(d)-[:HAS_GAP]->(g) | properties(g)]
  ]] AS datasets,
  COLLECT {
    UNWIND columns + datasets AS target
    MATCH (target)-[e:DERIVED_FROM|INFLUENCED_BY]->(source)
    RETURN [source.id, target.id, type(e), properties(e),
            coalesce(target._runs, head([(target)<-[:HAS_COLUMN]-(d) | d._runs]))]
  } AS edges
