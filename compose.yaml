# Neo4j Community with Neo4j Browser, and Headwater's server, for this machine only.
# See docs/server.md.
#
#   export NEO4J_PASSWORD=...      # eight characters or more, and no "/"
#   docker compose up --detach --wait
#   export HEADWATER_NEO4J=bolt://127.0.0.1:7687
#
# With the server:
#
#   export HEADWATER_WRITE_TOKENS=... HEADWATER_READ_TOKENS=...
#   docker compose --profile server up --detach --wait
name: headwater

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7474:7474" # Neo4j Browser
      - "127.0.0.1:7687:7687" # Bolt
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to eight characters or more}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: "${HEADWATER_HEAP:-2g}"
      NEO4J_server_memory_pagecache_size: "1g"
    volumes:
      - data:/data
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://127.0.0.1:7474"]
      interval: 5s
      retries: 36

  server:
    profiles: [server]
    build: .
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    ports:
      - "127.0.0.1:8470:8470"
    environment:
      HEADWATER_NEO4J: bolt://neo4j:7687
      NEO4J_PASSWORD: "${NEO4J_PASSWORD}"
      # The server does not start unless one of these is set.
      HEADWATER_WRITE_TOKENS: "${HEADWATER_WRITE_TOKENS:-}"
      HEADWATER_READ_TOKENS: "${HEADWATER_READ_TOKENS:-}"
    volumes:
      - spool:/var/lib/headwater
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 30s # it takes up to 25 to answer the requests under way

volumes:
  data:
  spool:
