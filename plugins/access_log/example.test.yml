version: 1
cases:
  a combined line gets typed fields:
    text: |
      192.0.2.1 - - [01/Jan/2013:00:00:00 -0800] "GET /a?b=1 HTTP/1.1" 200 512 "https://x.example/a.png" "curl/8.5.0"
    expect:
      files:
        - client: 192.0.2.1
          user: null
          time: {$datetime: 2013-01-01T08:00:00Z}
          method: GET
          page: /a?b=1
          status: 200
          bytes: 512
          referrer: https://x.example/a.png
          agent: curl/8.5.0

  a dash, and what a common line lacks, are null:
    text: |
      192.0.2.1 - ada [01/Jan/2013:00:00:00 +0000] "POST /cart HTTP/1.1" 302 -
    expect:
      files:
        match: partial
        records: [{user: ada, status: 302, bytes: null, referrer: null, agent: null}]

  excluded pages are dropped:
    text: |
      192.0.2.1 - - [01/Jan/2013:00:00:00 +0000] "GET /logo.png HTTP/1.1" 200 1
      192.0.2.1 - - [01/Jan/2013:00:00:00 +0000] "GET /site.css?v=2 HTTP/1.1" 200 1
    expect:
      views: {dropped: 2, records: []}

  a broken line is an error:
    text: |
      not a request
      192.0.2.1 - - [30/Feb/2013:00:00:00 +0000] "GET / HTTP/1.1" 200 1
    expect:
      views:
        errors: [{message: not a line of an access log}, {message: does not exist}]
