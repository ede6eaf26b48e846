{{ config(materialized='view') }}

select name, lifetime_value from {{ ref('customers') }} where lifetime_value > 30
