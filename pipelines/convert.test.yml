version: 1
cases:
  CSV fields stay text, with their quotes undone:
    text: |
      id,note
      007,"a ""quoted"", word"
      8,
    expect:
      files:
        - {id: "007", note: 'a "quoted", word'}
        - {id: "8", note: ""}

  a broken line of JSON costs only itself:
    parameters: {from: json, to: csv}
    text: |
      {"id": 1, "price": 2.5}
      {"id": 2, "price": }
      {"id": 3, "price": null}
    expect:
      source:
        errors: [JSON_SYNTAX]
      files:
        - {id: 1, price: 2.5}
        - {id: 3, price: null}
