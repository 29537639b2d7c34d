version: 1
cases:
  a line's columns get their names:
    text: |
      2013-01-01 00:00:00 192.0.2.1 - 192.0.2.2 80 GET /Info.aspx - 200 512 80 3 curl/8.5.0 -
    expect:
      table:
        match: partial
        records:
          - {cs_uri_stem: /Info.aspx, sc_status: "200", cs_referrer: "-"}

  a short line is an error, and reaches no partition:
    text: |
      2013-01-01 00:00:00 192.0.2.1
    expect:
      log:
        errors: [CSV_SHORT_ROW]
      table: []
