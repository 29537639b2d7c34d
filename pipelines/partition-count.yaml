# Opens only the matching folder of a table such as partition-write.yaml writes.
version: 1
title: Count one partition
parameters: {input: pages, output: out, page: /Default.aspx}
stages:
  table:
    type: directory
    path: ${input}
    recursive: true
    partition_filter: ${record.cs_uri_stem == page}
    format: {type: csv}
  count:
    type: aggregate
    inputs: [table]
    group_by: [/cs_uri_stem]
    fields:
      /n: {function: count}
  files:
    type: local_fs
    inputs: [count]
    path: ${output}/records
    format: {type: json}
