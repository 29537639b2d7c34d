version: 1
cases:
  each line becomes a row, and one that does not fit the header is an error:
    text: |
      vendor_id,fare_amount
      VTS,32.5
      CMT,4,surplus
    expect:
      source:
        errors: [CSV_LONG_ROW]
      rows:
        - {vendor_id: VTS, fare_amount: "32.5"}
