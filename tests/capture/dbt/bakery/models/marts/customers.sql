{{ config(post_hook="insert into {{ target.schema }}.build_log select 'customers', count(*) from {{ this }}") }}

with spending as (
    select customer_id, sum(amount) as lifetime_value
    from {{ ref('order_totals') }}
    group by customer_id
)

select customers.customer_id, customers.name, spending.lifetime_value
from {{ ref('stg_customers') }} as customers
left join spending on spending.customer_id = customers.customer_id
