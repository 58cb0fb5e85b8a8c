# Programs whose size, memory and growth are measured. measure.py builds the logger itself, for size.
foreach name : ['logger', 'week']
  executable(
    name,
    name + '.cpp',
    cpp_args: own_flags,
    dependencies: lakekit_compiled_dep,
    build_by_default: false,
  )
endforeach
