datasets:
  - name: clinic_sheet
    description: The workbook that the clinic sends each month, one row for each charge.
    owners: [front-desk]
    columns: [Patient ID, {name: Patient Name, tags: [pii]}, Service, Qty, Price]
  - name: staging
    description: The sheet as it came, with a surrogate key. Truncated before each load.
    owners: [data-platform]
  - name: charges
    owners: [billing]
  - name: patients
    description: One row for each patient.
    owners: [medical-records]
  - name: billing_report
    description: What each patient owes for the month.
    owners: [finance]
    columns:
      - {name: patient_id, type: text}
      - {name: patient_key, type: integer}
      - {name: patient, type: text, tags: [pii]}
      - {name: total, type: decimal}

jobs:
  - name: land_sheet
    owners: [data-platform]
    operations:
      - {type: read, dataset: clinic_sheet, fields: [Patient ID, Patient Name, Service, Qty, Price]}
      - {name: land_id, type: transform, inputs: [Patient ID], outputs: [patient_id]}
      - {name: land_name, type: transform, inputs: [Patient Name], outputs: [name]}
      - {name: land_service, type: transform, inputs: [Service], outputs: [service]}
      - {name: land_quantity, type: transform, inputs: [Qty], outputs: [quantity]}
      - {name: land_price, type: transform, inputs: [Price], outputs: [price]}
      - {name: number_rows, type: transform, outputs: [source_row_id, sheet_row, etl_id]}
      - type: write
        dataset: staging
        mode: overwrite
        fields: [source_row_id, sheet_row, patient_id, name, service, quantity, price, etl_id]

  - name: split_charges
    owners: [billing]
    operations:
      - {type: read, dataset: staging, fields: [source_row_id, patient_id, service, quantity, price]}
      - {name: keep_billable, type: transform, inputs: [service], indirect: filter}
      - name: price_line
        type: transform
        inputs: [quantity, price]
        outputs: [amount]
        expression: coalesce(quantity, 1) * price
      - {name: number_rows, type: transform, outputs: [charge_key, etl_id]}
      - type: write
        dataset: charges
        fields: [charge_key, source_row_id, patient_id, service, amount, etl_id]

  - name: dedupe_patients
    owners: [medical-records]
    operations:
      - {type: read, dataset: staging, fields: [source_row_id, patient_id, name]}
      - {name: keep_first, type: transform, inputs: [patient_id], indirect: group_by}
      - name: tidy_name
        type: transform
        inputs: [name]
        outputs: [full_name]
        description: '"Last, First" becomes "First Last".'
      - {name: number_rows, type: transform, outputs: [patient_key, etl_id]}
      - type: write
        dataset: patients
        fields: [patient_key, source_row_id, patient_id, full_name, etl_id]

  - name: sum_charges
    owners: [finance]
    operations:
      - {type: read, dataset: charges, fields: [patient_id, amount]}
      - {type: read, dataset: patients, fields: [patient_key, patient_id, full_name]}
      - name: match_patients
        type: transform
        inputs: [charges.patient_id, patients.patient_id]
        indirect: join
      - name: add_up
        type: transform
        inputs: [amount]
        outputs: [total]
        aggregate: true
        expression: sum(amount)
      - {name: name_patient, type: transform, inputs: [full_name], outputs: [patient]}
      - type: write
        dataset: billing_report
        fields: [patients.patient_id, patient_key, patient, total]
