"""Every way into the catalog. Loaders yield plain records and never touch Neo4j."""
