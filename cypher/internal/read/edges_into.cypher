// Which edges lead into these datasets and columns?
// Parameters: $datasets, $columns
CALL () {
  UNWIND $datasets AS id MATCH (n:Dataset {id: id}) USING INDEX SEEK n:Dataset(id)
  RETURN n AS target, n._runs AS runs
  UNION ALL
  UNWIND $columns AS id MATCH (n:Column {id: id})<-[:HAS_COLUMN]-(d) USING INDEX SEEK n:Column(id)
  RETURN n AS target, d._runs AS runs
}
MATCH (target)-[e:DERIVED_FROM|INFLUENCED_BY]->(source)
RETURN collect([source.id, target.id, type(e), properties(e), runs])
