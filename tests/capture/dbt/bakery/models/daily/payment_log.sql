{{ config(incremental_strategy='append') }}

select payment_id, amount from {{ ref('stg_payments') }}
{% if is_incremental() %}
where payment_id > (select max(payment_id) from {{ this }})
{% endif %}
