version: 1
cases:
  a message reaches the files as it came:
    attributes: {topic: events, partition: "0"}
    text: '{"id": 1, "tags": ["new", "gift"]}'
    expect:
      files:
        - {id: 1, tags: [new, gift], $attributes: {topic: events}}
