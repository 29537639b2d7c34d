version: 1
cases:
  names are upper-cased, and a ZIP code keeps its zeros:
    text: "Ada            Quill                    May            0050112 ELM ST                                 HOLTSVILLE          NY\
      Bo             de Vries                                330247 BAY RD                                  HOLLYWOOD           FL"
    expect:
      table:
        - {first_name: ADA, last_name: QUILL, middle_name: MAY, zip: "00501", street: 12 ELM ST,
           city: HOLTSVILLE, state: NY}
        - {first_name: BO, last_name: DE VRIES, middle_name: "", zip: "33024", street: 7 BAY RD,
           city: HOLLYWOOD, state: FL}
  a record that is cut short is an error:
    text: "Ada            Quill                    May            0050112 ELM ST                                 HOLTSVILLE          NYBo"
    expect:
      people:
        errors: [FIXED_WIDTH_SHORT]
      table: {count: 1}
