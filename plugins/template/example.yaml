version: 1
stages:
  source:
    type: raw_data
    format: text
    data: |
      the quick brown fox
  mine:
    type: my_stage
    inputs: [source]
    field: /text
  print:
    type: stdout
    inputs: [mine]
