version: 1
cases:
  texts of one length keep their order:
    records: [{text: spillway pool}, {text: weir}, {text: sluice}, {text: leat}]
    expect:
      sorted: [{text: weir}, {text: leat}, {text: sluice}, {text: spillway pool}]

  a number is an error:
    records: [{text: 7}]
    expect:
      sorted:
        errors: [{code: SHORTEST_FIRST}]
