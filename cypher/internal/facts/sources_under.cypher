// Which sources were named by a path inside this folder?
// Parameters: $folder
MATCH (r:_Revision) WHERE r.path STARTS WITH $folder
RETURN DISTINCT r.name
