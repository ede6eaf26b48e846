// Which records, such as scripts and runs, hold one of these lower-case texts? It reads them all.
// Parameters: $texts, $limit
CALL () {
  MATCH (s:_Statement) RETURN s.body AS body
  UNION ALL
  MATCH (b:_Body) RETURN b.body AS body
}
WITH body, toLower(body) AS lower WHERE any(text IN $texts WHERE lower CONTAINS text)
RETURN body LIMIT $limit
