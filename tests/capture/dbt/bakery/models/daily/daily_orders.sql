{{ config(incremental_strategy='delete+insert', unique_key='ordered_on') }}

select ordered_on, count(*) as orders from {{ ref('stg_orders') }}
{% if is_incremental() %}
where ordered_on >= '2024-03-02'
{% endif %}
group by ordered_on
