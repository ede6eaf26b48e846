// Which of these statements have never been made, by themselves or in a lane?
// Parameters: $plain, $laned
RETURN [id IN $plain WHERE NOT EXISTS { MATCH (:_Statement {id: id}) }] AS plain,
       [id IN $laned WHERE NOT EXISTS { MATCH (:_Body {id: id}) }] AS laned
