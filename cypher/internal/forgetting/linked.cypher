// Which forgotten rows does this load of links give as parents?
// Parameters: $link
MATCH ()-[e:DERIVED_FROM]->(parent) USING INDEX SEEK e:DERIVED_FROM(link)
WHERE e.link = $link AND parent._forgotten
RETURN DISTINCT elementId(parent)
