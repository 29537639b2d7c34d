version: 1
cases:
  amounts sort as numbers, and blanks come last:
    text: |
      total_amount,pickup_datetime
      ,2013-01-01 00:00:00
      9.5,2013-01-03 00:00:00
      10,2013-01-04 00:00:00
      9.50,2013-01-02 00:00:00
    expect:
      files:
        match: partial
        records:
          - {total_amount: "10"}
          - {total_amount: "9.50"}
          - {total_amount: "9.5"}
          - {total_amount: ""}
