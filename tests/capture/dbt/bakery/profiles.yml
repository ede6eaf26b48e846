bakery:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: bakery.duckdb
      threads: 4
    postgres:
      type: postgres
      host: 127.0.0.1
      port: "{{ env_var('BAKERY_PORT') | int }}"
      user: tester
      password: "{{ env_var('BAKERY_PASSWORD') }}"
      dbname: "{{ env_var('BAKERY_DATABASE') }}"
      schema: main
      threads: 4
