version: 1
cases:
  rows are counted under the page that their folder names:
    attributes: {partition: cs_uri_stem=%2FDefault.aspx}
    text: |
      logtime,sc_status
      00:00:00,200
      00:00:01,404
    expect:
      files:
        - {cs_uri_stem: /Default.aspx, n: 2}
