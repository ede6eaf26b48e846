// Which edges lead out of these datasets and columns?
// Parameters: $datasets, $columns
CALL () {
  UNWIND $datasets AS id MATCH (n:Dataset {id: id}) USING INDEX SEEK n:Dataset(id)
  RETURN n AS source
  UNION ALL
  UNWIND $columns AS id MATCH (n:Column {id: id}) USING INDEX SEEK n:Column(id)
  RETURN n AS source
}
MATCH (target)-[e:DERIVED_FROM|INFLUENCED_BY]->(source)
WITH source, target, e, coalesce(target._runs, head([(target)<-[:HAS_COLUMN]-(d) | d._runs])) AS runs
RETURN collect([source.id, target.id, type(e), properties(e), runs])
