# Programs whose size, memory and growth are measured. sizes.py builds the loggers itself, for size.
foreach name : ['append_logger', 'logger', 'parquet_logger', 'week']
  executable(
    name,
    name + '.cpp',
    cpp_args: own_flags,
    dependencies: lakekit_compiled_dep,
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
