example_programs = []
foreach name : ['database_mirror', 'elias_only', 'parquet_only', 'sensor_logger']
  example_programs += executable(
    name,
    name + '.cpp',
    cpp_args: own_flags,
    dependencies: lakekit_compiled_dep,
    override_options: ['optimization=0'],
    build_by_default: false,
  )
endforeach
alias_target('example_programs', example_programs)

executable(
  'own_system',
  'own_system.cpp',
  cpp_args: own_flags + ['-DLAKEKIT_WITH_OS=0'],
  dependencies: lakekit_dep,
  override_options: ['optimization=0'],
  build_by_default: false,
)
