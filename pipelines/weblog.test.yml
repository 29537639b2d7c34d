version: 1
cases:
  a request gets typed fields, and a PDF download is dropped:
    text: |
      192.0.2.1 - - [01/Jan/2013:00:00:00 -0800] "GET /index.html HTTP/1.1" 200 512 "-" "curl/8.5.0"
      192.0.2.2 - - [01/Jan/2013:00:00:01 -0800] "GET /terms.pdf HTTP/1.1" 200 9000 "-" "curl/8.5.0"
    expect:
      pages: {dropped: 1}
      files:
        match: partial
        records:
          - request: /index.html
            timestamp: {$datetime: 2013-01-01T08:00:00Z}
            response: 200
            bytes: 512

  a date that does not exist is an error:
    text: |
      192.0.2.1 - - [30/Feb/2013:00:00:00 -0800] "GET / HTTP/1.1" 200 512 "-" "curl/8.5.0"
    expect:
      typed:
        errors: [{message: does not exist}]
      files: []
