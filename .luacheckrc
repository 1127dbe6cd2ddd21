std = "lua54"
max_line_length = 120
exclude_files = { "build", "build-*", ".tools" }
files["**/*_spec.lua"] = { std = "+busted" }
files["spec/bench/cases.lua"] = { std = "+busted" }
-- These only declare the C binding's functions.
files["lua/meta"] = { unused = false, unused_args = false, ignore = { "241" } }
-- A variable that is only there to be closed is never read.
ignore = { "211/_.*" }
