cli_headers = include_directories('.')
cli_sources = files(
  'cli/arguments.cpp',
  'cli/call.cpp',
  'cli/change_commands.cpp',
  'cli/command.cpp',
  'cli/completions.cpp',
  'cli/conformance_commands.cpp',
  'cli/file_commands.cpp',
  'cli/help.cpp',
  'cli/lazy_curl.cpp',
  'cli/main.cpp',
  'cli/optimize_commands.cpp',
  'cli/progress.cpp',
  'cli/read_commands.cpp',
  'cli/row_commands.cpp',
  'cli/row_printer.cpp',
  'cli/terminal_table.cpp',
  'cli/transfer_commands.cpp',
  'cli/upkeep_commands.cpp',
  'cli/write_commands.cpp',
)

conformance_dep = declare_dependency(
  link_with: static_library(
    'conformance',
    'conformance/check.cpp',
    'conformance/delta_cases.cpp',
    'conformance/model.cpp',
    'conformance/model_table.cpp',
    'conformance/own_vectors.cpp',
    'conformance/parquet_cases.cpp',
    'conformance/process.cpp',
    'conformance/report.cpp',
    'conformance/runner.cpp',
    'conformance/suite.cpp',
    'conformance/vector_cases.cpp',
    include_directories: cli_headers,
    cpp_args: own_flags,
    dependencies: lakekit_compiled_dep,
    # It runs for a moment, and is slow to optimise.
    override_options: ['optimization=0'] + as_one_file,
    build_by_default: false,
  ),
)

install_subdir('../include/lakekit', install_dir: get_option('includedir'))
install_subdir('conformance/adapters', install_dir: get_option('datadir') / 'lakekit', exclude_directories: '__pycache__')
subdir('cmake')
import('pkgconfig').generate(
  name: 'lakekit',
  description: 'Delta Lake tables and Parquet files, header-only',
  requires: 'libzstd',
  libraries: '-pthread',
  install_dir: get_option('datadir') / 'pkgconfig',
)
