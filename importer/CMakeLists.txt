headrace_library(headrace_importer PRIVATE headrace_runtime)
# An import needs no speed, and optimising its JSON would double the build time.
target_compile_options(headrace_importer PRIVATE -O1)
