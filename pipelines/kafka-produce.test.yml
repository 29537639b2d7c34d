version: 1
cases:
  each line that parses becomes a message:
    text: |
      {"id": 1}
      {"id": two}
      {"id": 3}
    expect:
      source:
        errors: [JSON_SYNTAX]
      topic: [{id: 1}, {id: 3}]
