# A first look at a table: each branch answers one question, in a CSV file of its own.
version: 1
title: A first look at the orders
parameters: {input: orders, output: out}
stages:
  orders:
    type: directory
    path: ${input}
    format: {type: csv}
  fill_blanks:
    type: replace_values
    inputs: [orders]
    rules:
      - {fields: [/city], when: "${empty f:value()}", with: unknown}
  repeats:
    type: deduplicate
    inputs: [fill_blanks]
    fields: [/order]
    duplicates: route
  typed:
    type: type_converter
    inputs: [repeats.unique]
    fields: {/quantity: integer, /price: decimal}
  add_total:
    type: expression
    inputs: [typed]
    fields:
      /total: ${record.quantity * record.price}

  count:
    type: aggregate
    inputs: [orders]
    fields: {/rows: count}
  largest_first:
    type: sort
    inputs: [add_total]
    by:
      - {field: /total, descending: true}
  top_three:
    type: head
    inputs: [largest_first]
    records: 3
  by_city:
    type: aggregate
    inputs: [add_total]
    group_by: [/city]
    fields:
      /orders: count
      /customers: {function: count_distinct, of: /customer}
      /revenue: {function: sum, of: /total}
  who_bought_what:
    type: distinct
    inputs: [add_total]
    fields: [/customer, /item]
  of_members:
    type: lookup
    inputs: [add_total]
    key: ${record.customer}
    file: members.csv
    key_field: /customer
    only_check: true
    on_missing: drop

  save_count:
    type: local_fs
    inputs: [count]
    path: ${output}
    file: count.csv
    format: csv
  save_top:
    type: local_fs
    inputs: [top_three]
    path: ${output}
    file: top.csv
    format: csv
  save_cities:
    type: local_fs
    inputs: [by_city]
    path: ${output}
    file: cities.csv
    format: csv
  save_pairs:
    type: local_fs
    inputs: [who_bought_what]
    path: ${output}
    file: pairs.csv
    format: csv
  save_members:
    type: local_fs
    inputs: [of_members]
    path: ${output}
    file: members.csv
    format: csv
  save_duplicates:
    type: local_fs
    inputs: [repeats.duplicate]
    path: ${output}
    file: duplicates.csv
    format: csv
