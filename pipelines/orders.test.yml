version: 1
cases:
  each branch answers its question:
    text: |
      order,customer,city,item,quantity,price
      1,c7,Basel,bulb,3,1.10
      2,c1,,lamp,1,19.90
      1,c7,Basel,bulb,3,1.10
      3,c2,Basel,bulb,1,0.20
      4,c7,Basel,bulb,1,0.10
    expect:
      save_count: [{rows: 5}]
      save_top:
        match: partial
        records: [{order: "2"}, {order: "1"}, {order: "3"}]
      save_cities:
        - {city: Basel, orders: 3, customers: 2, revenue: {$decimal: "3.60"}}
        - {city: unknown, orders: 1, customers: 1, revenue: {$decimal: "19.90"}}
      save_pairs:
        - {customer: c1, item: lamp}
        - {customer: c2, item: bulb}
        - {customer: c7, item: bulb}
      save_members: {count: 3}
      save_duplicates: {count: 1}
