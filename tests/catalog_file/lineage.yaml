# Each case is one job's operations or stages, and all that each written dataset should get:
#
#   a.x -> y            y is a.x as read        a.x ~> y      transformed      a.x => y    aggregated
#   a.x -filter-> y     influences y            a.x -filter-> influences the whole dataset
#   a.* - x,y -> *      a wildcard, less x, y   ... via r     from the read r  ... ?       inexact
#   ... = text          the edge's expression   generated y   from no input
#
# `inputs` is checked where it is given, and so is `uses`.

straight copy:
  operations:
    - {type: read, dataset: a, fields: [x, y]}
    - {type: write, dataset: out, fields: x}
  out: [a.x -> x]
  uses: [a.x]

the latest producer wins:
  operations:
    - {type: read, dataset: a, fields: [x, y, z]}
    - {type: transform, inputs: x, outputs: v}
    - {type: transform, inputs: y, outputs: [v, z], expression: split(y)}
    - {type: write, dataset: out, fields: [v, z]}
  out: [a.y ~> v = split(y), a.y ~> z = split(y)]
  uses: [a.x, a.y]

only the last expression shows, and aggregation carries on:
  operations:
    - {type: read, dataset: a, fields: [x, k]}
    - {type: transform, inputs: k, indirect: group_by, expression: by k}
    - {type: transform, inputs: x, outputs: total, aggregate: true, expression: sum(x)}
    - {type: transform, inputs: [total, x], outputs: share}
    - {type: write, dataset: out, fields: [k, total, share]}
  out: [a.k -group_by-> = by k, a.k -> k, a.x => total = sum(x), a.x => share]

generated fields:
  operations:
    - {type: read, dataset: a, fields: x}
    - {type: transform, outputs: now}
    - {type: transform, inputs: now, outputs: day}
    - {type: transform, inputs: [now, x], outputs: age}
    - {type: write, dataset: out, fields: [now, day, age]}
  out: [generated now, generated day, a.x ~> age]

an influence reaches back to the sources, and only forward in time:
  operations:
    - {type: read, dataset: a, fields: [x, y, z]}
    - {type: write, dataset: early, fields: x}
    - {type: transform, inputs: [y, z], outputs: score}
    - {type: transform, inputs: score, indirect: filter}
    - {type: write, dataset: out, fields: x}
  early: [a.x -> x]
  out: [a.x -> x, a.y -filter->, a.z -filter->]

an indirect step anywhere makes the edge indirect:
  operations:
    - {type: read, dataset: a, fields: [x, y]}
    - {type: transform, inputs: y, outputs: rank, indirect: window}
    - {type: transform, inputs: [rank, x, y], outputs: label}
    - {type: write, dataset: out, fields: [rank, label]}
  out: [a.y -window-> rank, a.y -window-> label, a.x ~> label, a.y ~> label]

a filter stays in its flow:
  operations:
    - {type: read, dataset: a, fields: [x, ok]}
    - {type: read, dataset: b, fields: y}
    - {type: read, dataset: idle, fields: z}
    - {type: transform, inputs: ok, indirect: filter}
    - {type: write, dataset: one, fields: x}
    - {type: write, dataset: two, fields: y}
  one: [a.x -> x, a.ok -filter->]
  two: [b.y -> y]
  inputs: {one: [a, idle], two: [b, idle]}

a join brings the other side's filter:
  operations:
    - {type: read, dataset: shop.orders, fields: [id, buyer]}
    - {name: people, type: read, dataset: crm/buyers, fields: [id, vip]}
    - {type: transform, inputs: vip, indirect: filter}
    - {type: transform, inputs: [orders.buyer, people.id], indirect: join}
    - {type: write, dataset: out, fields: shop.orders.id}
  out:
    - shop.orders.id -> id
    - shop.orders.buyer -join->
    - crm/buyers.id -join->
    - crm/buyers.vip -filter->
  inputs: {out: [crm/buyers, shop.orders]}

reads that list qualified fields:
  operations:
    - {type: read, dataset: a, fields: [a.id, a.x]}
    - {type: read, dataset: b, fields: [b.id]}
    - {type: transform, inputs: [a.id, b.id], outputs: id}
    - {type: write, dataset: out, fields: [id, x]}
  out: [a.id ~> id, b.id ~> id, a.x -> x]

a bare name from two reads is a marked guess:
  operations:
    - {type: read, dataset: a, fields: [id, x]}
    - {type: read, dataset: b, fields: id}
    - {type: transform, inputs: [id, x], outputs: key}
    - {type: write, dataset: out, fields: [id, key]}
  out: ["b.id -> id ?", "b.id ~> key ?", a.x ~> key]

dropping one side of a shared name settles it:
  operations:
    - {type: read, dataset: a, fields: id}
    - {type: read, dataset: b, fields: [id, y]}
    - {type: transform, inputs: b.id}
    - {type: write, dataset: out}
  out: [a.id -> id, b.y -> y]
  uses: []

a self-join:
  operations:
    - {type: read, dataset: staff, as: e, fields: [name, boss]}
    - {name: bosses, type: read, dataset: staff, fields: [id, name]}
    - {type: transform, inputs: [e.boss, bosses.id], indirect: join}
    - {type: transform, inputs: bosses.name, outputs: boss_name}
    - {type: write, dataset: out, fields: [e.name, boss_name]}
  out:
    - staff.name -> name via e
    - staff.name ~> boss_name via bosses
    - staff.boss -join-> via e
    - staff.id -join-> via bosses

writes add up:
  operations:
    - {type: read, dataset: a, fields: x}
    - {type: read, dataset: b, fields: x}
    - {type: write, dataset: out, fields: a.x}
    - {type: write, dataset: out, fields: b.x}
  out: [a.x -> x, b.x -> x]

a dropped name can be produced again:
  operations:
    - {type: read, dataset: a, fields: [x, y]}
    - {type: transform, inputs: x}
    - {type: transform, inputs: y, outputs: x}
    - {type: write, dataset: out, fields: x}
  out: [a.y ~> x]
  uses: [a.y]

no fields means a wildcard:
  operations:
    - {type: read, dataset: a}
    - {type: write, dataset: out}
  out: [a.* -> *]
  uses: []

a wildcard stays symbolic beside its schema:
  datasets: [{name: a, columns: [x, y]}]
  operations:
    - {type: read, dataset: a, fields: a.*}
    - {type: write, dataset: out, fields: out.*}
  out: [a.* -> *]

transforms and drops leave a wildcard:
  operations:
    - {type: read, dataset: a, fields: raw.*}
    - {type: transform, inputs: mail, outputs: mail}
    - {type: transform, inputs: ssn}
    - {type: transform, inputs: born, outputs: age}
    - {type: write, dataset: out, fields: "*"}
    - {type: write, dataset: own, fields: raw.*}
  out: ["a.* - age,mail,ssn -> *", a.mail ~> mail, a.born ~> age]
  own: ["a.* - mail,ssn -> *", a.mail ~> mail]
  uses: [a.born, a.mail]

a wildcard into a named output:
  operations:
    - {type: read, dataset: a}
    - {type: transform, inputs: ssn}
    - {type: transform, inputs: a.*, outputs: hash}
    - {type: transform, inputs: a.*, indirect: group_by}
    - {type: write, dataset: out, fields: [a.*, hash]}
  out: [a.* - ssn ~> hash, a.* - ssn -group_by->, "a.* - hash,ssn -> *"]
  uses: []

a wildcard to a wildcard:
  operations:
    - {type: read, dataset: a, as: raw}
    - {type: transform, inputs: y, outputs: y}
    - {type: transform, inputs: raw.*, outputs: clean.*, expression: trim}
    - {type: transform, inputs: clean.y}
    - {type: write, dataset: out}
    - {type: write, dataset: one, fields: clean.x}
    - {type: write, dataset: copy, fields: raw.x}
  out: [a.* - y ~> * = trim]
  one: [a.x ~> x = trim]
  copy: [a.x -> x]

a wildcard transform in place:
  operations:
    - {type: read, dataset: a, fields: [x, y]}
    - {type: transform, inputs: "*", outputs: "*"}
    - {type: write, dataset: out, fields: a.*}
  out: [a.x ~> x, a.y ~> y]

a dropped wildcard:
  operations:
    - {type: read, dataset: a}
    - {type: read, dataset: b}
    - {type: transform, inputs: [a.k, b.k], indirect: join}
    - {type: transform, inputs: b.*}
    - {type: write, dataset: out}
  out: [a.* -> *, a.k -join->, b.k -join->]

schemas choose among wildcard reads:
  datasets: [{name: a, columns: [id, x]}, {name: b, columns: [id, y]}]
  operations:
    - {type: read, dataset: a}
    - {type: read, dataset: b}
    - {type: write, dataset: out, fields: [a.id, x, y]}
  out: [a.id -> id, a.x -> x, b.y -> y]

a later wildcard may hold a name that was read:
  datasets: [{name: b, columns: id}]
  operations:
    - {type: read, dataset: a, fields: [id, x]}
    - {type: read, dataset: b}
    - {type: write, dataset: known, fields: [id, x]}
    - {type: read, dataset: c}
    - {type: write, dataset: out, fields: x}
  known: ["b.id -> id ?", a.x -> x]
  out: ["a.x -> x ?"]

a union of two wildcards:
  operations:
    - {type: read, dataset: a}
    - {type: read, dataset: b}
    - {type: write, dataset: out}
  out: [a.* -> *, b.* -> *]

one copy after another:
  operations:
    - {type: read, dataset: a}
    - {type: write, dataset: one}
    - {type: read, dataset: b}
    - {type: write, dataset: two}
    - {type: transform, inputs: [a.k, b.k], indirect: join}
    - {type: write, dataset: both}
  one: [a.* -> *]
  two: [b.* -> *]
  both: [a.* -> *, b.* -> *, a.k -join->, b.k -join->]

a wildcard write keeps to the declared columns:
  datasets: [{name: out, columns: [y]}]
  operations:
    - {type: read, dataset: a, fields: x}
    - {type: transform, inputs: x, outputs: y}
    - {type: write, dataset: out}
  out: [a.x ~> y]

nested fields, however they were read:
  operations:
    - {type: read, dataset: a, fields: [home, work.city]}
    - {type: transform, inputs: [home.city, work.city], outputs: trip}
    - {type: transform, inputs: home, outputs: geo}
    - {type: write, dataset: out, fields: [trip, a.home.zip, geo.lat]}
  out: [a.home.city ~> trip, a.work.city ~> trip, a.home.zip -> home.zip, a.home ~> geo.lat]

writing a field writes those nested in it:
  datasets: [{name: a, columns: [x, {name: home, fields: [city, zip, street]}]}]
  operations:
    - {type: read, dataset: a, fields: [x, home]}
    - {type: transform, inputs: x, outputs: home.zip}
    - {type: transform, inputs: home.street}
    - {type: write, dataset: out, fields: home}
  out: [a.home -> home, a.home.city -> home.city, a.x ~> home.zip]

a stage names a field as it left it:
  stages:
    - name: load
      operations: [{type: read, dataset: a, fields: [x, y]}]
    - name: clean
      operations: [{type: transform, inputs: y, outputs: x}, {type: transform, inputs: y}]
    - name: save
      operations:
        - {type: write, dataset: out, fields: x}
        - {type: write, dataset: before, fields: load.*}
        - {type: write, dataset: after, fields: clean.*}
        - {type: write, dataset: one, fields: load.x}
  out: [a.y ~> x]
  before: [a.x -> x, a.y -> y]
  after: [a.y ~> x]
  one: [a.x -> x]

stages as the sides of a join:
  stages:
    - name: left
      operations: [{name: read, type: read, dataset: a}]
    - name: b
      operations:
        - {name: read, type: read, dataset: b}
        - {type: transform, inputs: b.y, outputs: z}
    - name: join
      operations:
        - {type: transform, inputs: [left.k, b.read.k], indirect: join}
        - {type: write, dataset: out, fields: [left.x, b.z]}
        - {type: write, dataset: right, fields: b.*}
  out: [a.x -> x, b.y ~> z, a.k -join->, b.k -join->]
  right: [b.* - z -> *, b.y ~> z, a.k -join->, b.k -join->]
