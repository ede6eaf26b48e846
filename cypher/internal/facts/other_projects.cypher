// Which of these sources, each [id, project], last came from another project?
// Parameters: $sources
UNWIND $sources AS source
MATCH (r:_Revision {source: source[0]})
WITH source, r ORDER BY r.ingest
WITH source, r.name AS name, last(collect(r.project)) AS project WHERE project <> source[1]
RETURN name, project ORDER BY name LIMIT 20
