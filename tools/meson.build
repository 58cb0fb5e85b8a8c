cli_headers = include_directories('.')
sources_in = find_program('list_sources.py')
cli_sources = files(run_command(sources_in, 'cli', check: true).stdout().split())
capi_sources = files(run_command(sources_in, 'capi', check: true).stdout().split(), 'cli/arguments.cpp')

# A DLL exports only what it is told to: each function that lakekit.h declares.
capi_names = []
foreach line : fs.read('../include/lakekit/lakekit.h').split('\n')
  if line.contains('(') and not line.startswith(' ') and not line.startswith('/') and not line.startswith('#')
    capi_names += line.split('(')[0].split(' ')[-1]
  endif
endforeach
capi_exports = configure_file(
  input: 'capi/exports.def.in',
  output: 'exports.def',
  configuration: {'names': '\n'.join(capi_names)},
)

conformance_dep = declare_dependency(
  link_with: static_library(
    'conformance',
    run_command(sources_in, 'conformance', check: true).stdout().split(),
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
# CMake's lakekit::c is built from these, with the user's own toolchain.
install_subdir('capi', install_dir: get_option('datadir') / 'lakekit')
install_data(
  ['cli/arguments.cpp', 'cli/arguments.hpp', 'cli/command.hpp', 'cli/table_flags.hpp'],
  install_dir: get_option('datadir') / 'lakekit' / 'cli',
)
subdir('cmake')
import('pkgconfig').generate(
  name: 'lakekit',
  description: 'Delta Lake tables and Parquet files, header-only',
  requires: zstd_packages,
  extra_cflags: zstd_flags,
  libraries: '-pthread',
  install_dir: get_option('datadir') / 'pkgconfig',
)
