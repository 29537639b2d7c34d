version: 1
cases:
  the largest group comes first, and a blank adds nothing:
    text: |
      vendor_id,payment_type,trip_time_in_secs
      CMT,CSH,60
      VTS,CRD,100
      VTS,CRD,
      VTS,CRD,20
    expect:
      files:
        - {vendor_id: VTS, payment_type: CRD, n: 3, seconds: 120}
        - {vendor_id: CMT, payment_type: CSH, n: 1, seconds: 60}

  a trip whose time is no number counts nowhere:
    text: |
      vendor_id,payment_type,trip_time_in_secs
      CMT,CSH,60
      CMT,CSH,1 min
    expect:
      groups:
        errors: [{message: "is not a number"}]
      files:
        - {vendor_id: CMT, payment_type: CSH, n: 1, seconds: 60}
