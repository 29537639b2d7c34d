# Grouped counts and sums, largest group first.
version: 1
title: Trips by vendor and payment
parameters: {input: in, output: out}
stages:
  trips:
    type: directory
    path: ${input}
    format: {type: csv}
  groups:
    type: aggregate
    inputs: [trips]
    group_by: [/vendor_id, /payment_type]
    fields:
      /n: {function: count}
      /seconds: {function: sum, of: /trip_time_in_secs}
  largest_first:
    type: sort
    inputs: [groups]
    by:
      - {field: /n, descending: true}
  files:
    type: local_fs
    inputs: [largest_first]
    path: ${output}/records
    format: {type: json}
