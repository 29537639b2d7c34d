version: 1
cases:
  words are counted:
    text: |
      the quick  brown fox
    expect:
      mine:
        - {text: the quick  brown fox, words: 4}

  a number is an error:
    records:
      - {text: 7}
    expect:
      mine:
        errors: [{code: WORD_COUNT, message: is not text}]
