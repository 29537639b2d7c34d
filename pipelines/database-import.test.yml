version: 1
cases:
  rows keep their types on the way to the files:
    records:
      - {id: 1, total: {$decimal: "19.90"}, updated: {$datetime: 2024-03-01T09:30:00+01:00}}
      - {id: 2, total: null, updated: {$datetime: 2024-03-01T08:31:00Z}}
    expect:
      files:
        - {id: 1, total: {$decimal: "19.90"}, updated: {$datetime: 2024-03-01T08:30:00Z}}
        - {id: 2, total: null, updated: {$datetime: 2024-03-01T08:31:00Z}}
