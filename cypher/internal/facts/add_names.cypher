// Remember these names of datasets. Which of them are new?
// Parameters: $names
UNWIND $names AS name
WITH name WHERE NOT EXISTS { MATCH (:Name {id: name.id}) }
CREATE (n:Name) SET n = name
RETURN n.id
