# Sorts input of any size in a fixed amount of memory.
version: 1
title: Trips by amount
parameters: {input: in, output: out, memory: 128 MB}
stages:
  trips:
    type: directory
    path: ${input}
    format: {type: csv}
  dearest_first:
    type: sort
    inputs: [trips]
    by:
      - {field: /total_amount, descending: true}
      - {field: /pickup_datetime}
    memory: ${memory}
  files:
    type: local_fs
    inputs: [dearest_first]
    path: ${output}/records
    format: {type: csv}
