# Programs whose size, memory and growth are measured. sizes.py builds the loggers itself, for size.
foreach name : ['append_logger', 'logger', 'parquet_logger', 'week']
  executable(
    name,
    name + '.cpp',
    '../../tools/cli/lazy_curl.cpp',  # libcurl takes several MiB, and a local target does not need it
    cpp_args: own_flags,
    dependencies: [lakekit_compiled_dep, cxx.find_library('dl', required: false)],
    build_by_default: false,
  )
endforeach

sqlite = dependency('sqlite3', required: false)
if sqlite.found()
  executable(
    'beside_sqlite',
    'beside_sqlite.cpp',
    cpp_args: own_flags,
    dependencies: [lakekit_compiled_dep, sqlite],
    export_dynamic: true,
    build_by_default: false,
  )
endif
