# Each case is a file, and what its one error must say.

unknown key:
  file: |
    datasets:
      - name: a
        colums: [x]
  says: ["line 3: unknown key 'colums'. Did you mean 'columns'?"]
misspelt required key:
  file: "jobs: [{nmae: j}]"
  says: ["Did you mean 'name'?"]
key of another type of operation:
  file: "jobs: [{name: j, operations: [{type: read, dataset: a, outputs: [x]}]}]"
  says: ["unknown key 'outputs'", "'fields'"]
comma in a type:
  file: "datasets: [{name: a, columns: [{name: x, type: decimal(10,2)}]}]"
  says: ["unknown key '2)'", put that value in quotes]
misspelt type of operation:
  file: "jobs: [{name: j, operations: [{type: tranform}]}]"
  says: ["Did you mean 'transform'?"]
no type of operation:
  file: "jobs: [{name: j, operations: [{dataset: a}]}]"
  says: ["needs a `type`"]
misspelt influence:
  file: "jobs: [{name: j, operations: [{type: transform, inputs: x, indirect: group by}]}]"
  says: ["`indirect`", "Did you mean 'group_by'?"]
mapping for a list:
  file: "datasets:\n  orders: {}"
  says: ["line 1: `datasets` must be a list, but is a mapping"]
list for the document:
  file: "- name: a"
  says: [the document must be a mapping]
missing name:
  file: "datasets:\n  - a\n  - columns: x"
  says: ["line 3: `name` in item 2 of `datasets` is missing"]
empty name:
  file: "datasets:\n  - name: a\n    columns:\n      - x\n      - ' '"
  says: [line 5, is empty]
control character:
  file: 'datasets: [{name: "a\eb"}]'
  says: [control character U+001B]
raw control character:
  file: "datasets:\n  - a\x07"
  says: [line 2, U+0007]
lone surrogate:
  file: '{"datasets": [{"name": "a\ud800"}]}'
  says: [lone surrogate U+D800]
age for a time:
  file: "jobs: [{name: j, operations: [{type: read, dataset: a, at: 2d}]}]"
  says: [is not a time, 2026-03-01T]
empty file:
  file: "# nothing\n---\n"
  says: [the file is empty, "`datasets: []`"]
sections with nothing in them:
  file: "namespace: shop\ndatasets:\n"
  says: [the file is empty]
unclosed bracket:
  file: "datasets:\n  - name: a\n    columns: [x, y\njobs: []"
  says: ["line 4: not valid YAML", starts on line 3]
tab:
  file: "datasets:\n\t- a"
  says: [line 2, Indent with spaces]
no-break space:
  file: "namespace:\u00a0shop\ndatasets: [a]"
  says: [Line 1 has a no-break space]
pasted with its code fence:
  file: "```yaml\ndatasets: [a]\n```"
  says: ["line 1: a Markdown code fence"]
unquoted wildcard:
  file: "jobs: [{name: j, operations: [{type: read, dataset: a, fields: [*]}]}]"
  says: [Put a wildcard in quotes]
foreign tag:
  file: "datasets: !include more.yaml"
  says: ["'!include' is not supported"]
alias within its own anchor:
  file: "datasets: &all [*all]"
  says: [no finished anchor]
duplicate key:
  file: "datasets:\n  - name: a\n    name: b"
  says: ["line 3: the key 'name' is already on line 2"]
duplicate key in JSON:
  file: "{\n\t\"jobs\": [],\n\t\"jobs\": []\n}"
  says: ["line 3: the key 'jobs' is already on line 2"]
duplicate dataset:
  file: "datasets: [a]\n---\ndatasets: [a]"
  says: ["line 3: the dataset 'a' is declared twice"]
duplicate column:
  file: "datasets:\n  - name: a\n    columns:\n      - x\n      - x"
  says: ["line 5: 'a' has the column 'x' twice"]
duplicate job:
  file: "jobs: [{name: j}, {name: j}]"
  says: [two jobs are called 'j']
duplicate stage:
  file: "jobs: [{name: j, stages: [{name: s}, {name: s}]}]"
  says: [two stages are called 's']
misspelt dataset:
  file: "datasets: [orders]\njobs: [{name: j, reads: ordres}]"
  says: [line 2, "Did you mean 'orders'?", "list it under `datasets`"]
dataset in two other namespaces:
  file: |
    datasets: [{name: a, namespace: one}, {name: a, namespace: two}]
    jobs: [{name: j, reads: a}]
  says: ["Say which with `namespace`"]
misspelt field:
  file: |
    jobs:
      - name: j
        operations:
          - {type: read, dataset: a, fields: [amount]}
          - type: write
            dataset: b
            fields:
              - amuont
  says: [line 8, "Did you mean 'amount'?"]

# These give only a job's operations, after the datasets `known` (id, home.city) and `sink` (id).
duplicate operation:
  operations: [{name: r, type: read, dataset: a}, {name: r, type: read, dataset: b}]
  says: [two operations are called 'r']
duplicate alias:
  operations: [{type: read, dataset: a, as: r}, {type: read, dataset: b, as: r}]
  says: [two reads are called 'r']
read of an undeclared column:
  operations: [{type: read, dataset: known, fields: idd}]
  says: ["'known' is declared without a column 'idd'. Did you mean 'id'?"]
write to an undeclared column:
  operations: [{type: read, dataset: a, fields: x}, {type: write, dataset: sink, fields: x}]
  says: ["'sink' is declared without a column 'x'"]
undeclared column of a wildcard:
  operations: [{type: read, dataset: known}, {type: write, dataset: b, fields: known.idd}]
  says: ["Did you mean 'known.id'?"]
undeclared nested column:
  operations:
    - {type: read, dataset: known, fields: home}
    - {type: write, dataset: b, fields: home.cty}
  says: ["Did you mean 'home.city'?"]
misspelt qualifier after a wildcard:
  operations: [{type: read, dataset: orders}, {type: write, dataset: b, fields: ordres.id}]
  says: ["Did you mean 'orders.id'?"]
misspelt qualifier of a wildcard:
  operations: [{type: read, dataset: orders}, {type: write, dataset: b, fields: ordres.*}]
  says: ["Did you mean 'orders'?"]
name that two wildcards could supply:
  operations:
    - {type: read, dataset: a}
    - {type: read, dataset: known}
    - {type: write, dataset: b, fields: id}
  says: ["Qualify it, as 'a.id' or 'known.id'"]
dropped field:
  operations:
    - {type: read, dataset: a, fields: x}
    - {name: scrub, type: transform, inputs: x}
    - {type: write, dataset: b, fields: x}
  says: ["'x' was dropped by 'scrub'"]
field dropped from a wildcard:
  operations:
    - {type: read, dataset: a}
    - {name: scrub, type: transform, inputs: a.x}
    - {type: write, dataset: b, fields: x}
  says: ["'x' was dropped by 'scrub'"]
field of a dropped wildcard:
  operations:
    - {type: read, dataset: a}
    - {name: scrub, type: transform, inputs: a.*}
    - {type: write, dataset: b, fields: a.x}
  says: ["'a.x' was dropped by 'scrub'"]
nested field that was dropped:
  operations:
    - {type: read, dataset: known, fields: home}
    - {name: scrub, type: transform, inputs: known.home.city}
    - {type: write, dataset: b, fields: home.city}
  says: ["'home.city' was dropped by 'scrub'"]
write before any read:
  operations: [{type: write, dataset: b}]
  says: [matches no field]
transform of nothing:
  operations: [{type: transform}]
  says: ["neither `inputs` nor `outputs`"]
named input to a wildcard output:
  operations: [{type: read, dataset: a}, {type: transform, inputs: x, outputs: clean.*}]
  says: [name the outputs]
