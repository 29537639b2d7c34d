version: 1
stages:
  lines:
    type: raw_data
    format: text
    data: |
      headrace
      weir
      sluice
  sorted:
    type: shortest_first
    inputs: [lines]
  print:
    type: stdout
    inputs: [sorted]
