version: 1
cases:
  a card gets its issuer, and only its last digits stay:
    text: |
      payment_type,fare_amount,credit_card
      CRD,32.5,4000000000001234
    expect:
      files:
        match: ordered
        records:
          - payment_type: CRD
            fare_amount: "32.5"
            credit_card: xxxxxxxxxxxx1234
            credit_card_type: Visa

  each issuer is known by its prefix:
    records:
      - {payment_type: CRD, credit_card: "5300000000000001"}
      - {payment_type: CRD, credit_card: "370000000000002"}
      - {payment_type: CRD, credit_card: "30400000000003"}
      - {payment_type: CRD, credit_card: "6011000000000004"}
      - {payment_type: CRD, credit_card: "3500000000000005"}
      - {payment_type: CRD, credit_card: "5600000000000006"}
    expect:
      card_type:
        match: partial
        records:
          - {credit_card_type: MasterCard}
          - {credit_card_type: AMEX}
          - {credit_card_type: Diners Club}
          - {credit_card_type: Discover}
          - {credit_card_type: JCB}
          - {credit_card_type: Other}

  cash takes the other branch:
    records:
      - {payment_type: CSH, credit_card: ""}
    expect:
      by_payment.card: []
      files:
        - {payment_type: CSH, credit_card: "", credit_card_type: n/a}

  a payment without its card or its type is an error:
    records:
      - {payment_type: CRD, credit_card: ""}
      - {fare_amount: "4"}
    expect:
      by_payment:
        errors: [REQUIRED_FIELD]
      card_type:
        errors: [{message: there is no card number}]
      files: []
