{{ config(incremental_strategy='merge', unique_key='order_id') }}

select order_id, status from {{ ref('stg_orders') }}
{% if is_incremental() %}
where ordered_on >= '2024-03-02'
{% endif %}
