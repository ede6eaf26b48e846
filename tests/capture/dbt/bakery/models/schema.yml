models:
  - name: customers
    columns:
      - name: customer_id
        data_tests: [unique, not_null]

seeds:
  - name: raw_payments
    columns:
      - name: id
        data_tests: [unique, not_null]
