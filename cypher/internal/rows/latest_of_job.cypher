// Which rows did this job load last?
// Parameters: $job
MATCH (l:Load) USING INDEX SEEK l:Load(_job, ingest)
WHERE l._job = $job AND l.ingest > 0 AND l.kind = 'rows'
RETURN properties(l) ORDER BY l._job DESC, l.ingest DESC LIMIT 1
