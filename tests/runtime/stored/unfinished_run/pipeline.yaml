# `state` is what version 1 left when it was stopped after these records, less the entries that
# name folders. Never make it anew.
#   {"k":"b","price":"0.10","at":"2024-01-31T09:30:00.000001Z","more":[1,2.50,true,null,{"é":""}]}
#   {"k":"a","price":"12345678901234567890.5","at":"1969-12-31T23:59:59Z"}
#   {"k":"b","price":"0.20","at":null}
version: 1
stages:
  source: {type: directory, path: in, format: json}
  typed: {type: type_converter, inputs: [source], fields: {/price: decimal, /at: datetime}}
  sort: {type: sort, inputs: [typed], by: [{field: /price}]}
  sorted: {type: local_fs, inputs: [sort], path: sorted}
  aggregate:
    type: aggregate
    inputs: [typed]
    group_by: [/k]
    fields:
      /n: count
      /prices: {function: count_distinct, of: /price}
      /sum: {function: sum, of: /price}
      /mean: {function: mean, of: /price}
      /min: {function: min, of: /price}
      /max: {function: max, of: /at}
      /first: {function: first, of: /price}
      /last: {function: last, of: /price}
  groups: {type: local_fs, inputs: [aggregate], path: out}
