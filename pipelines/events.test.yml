version: 1
cases:
  an order gets its total, and its address is hidden:
    records:
      - {type: order, user: {name: Pefin, email: pefin@mail.example}, price_cents: 250, quantity: 4}
    expect:
      files:
        - type: order
          user: {name: Pefin, email: xxxxxxxxxx}
          price_cents: 250
          quantity: 4
          total_cents: 1000

  heartbeats are dropped:
    text: |
      {"type": "heartbeat"}
      {"type": "view", "price_cents": 99, "quantity": 1}
    expect:
      real_events: {dropped: 1}
      files:
        match: partial
        records: [{type: view, total_cents: 99}]

  a price that is no number is an error:
    records:
      - {type: order, price_cents: free, quantity: 1}
    expect:
      total:
        errors: [{code: EXPRESSION, record: {price_cents: free}}]
      files: []
