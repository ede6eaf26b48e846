// Which sources were named by a path inside this folder, and last came from this project?
// Parameters: $folder, $project
MATCH (r:_Revision) WHERE r.path STARTS WITH $folder
WITH r ORDER BY r.ingest
WITH r.name AS name, last(collect(r.project)) AS project WHERE project = $project
RETURN name
