name: bakery
profile: bakery

flags:
  send_anonymous_usage_stats: false

on-run-start:
  - create schema if not exists {{ target.schema }}
  - create table if not exists {{ target.schema }}.build_log (model text, row_count bigint)

models:
  bakery:
    +materialized: table
    staging:
      +materialized: view
    daily:
      +materialized: incremental
