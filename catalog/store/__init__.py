"""All access to Neo4j. docs/internals.md explains how facts, the view and rows fit together."""
