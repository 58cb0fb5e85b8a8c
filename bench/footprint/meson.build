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
