# Debian's doctest has no pkg-config file, and it is only a header.
doctest_dep = dependency('doctest', required: false)
if get_option('tests').disabled() or not cxx.has_header(
  'doctest/doctest.h',
  dependencies: doctest_dep,
  required: get_option('tests'),
)
  subdir_done()
endif

# A folder's `*_test.cpp` files make one program, and each `*_fuzz.cpp` makes a fuzzer.
unit_tests = {}
fuzzers = {}
foreach file : run_command(sources_in, '.', check: true).stdout().split()
  if file.endswith('_test.cpp')
    unit_tests += {fs.parent(file): unit_tests.get(fs.parent(file), []) + [file]}
  elif file.endswith('_fuzz.cpp')
    fuzzers += {fs.name(file).split('_fuzz')[0]: file}
  endif
endforeach

test_flags = own_flags + ['-DDOCTEST_CONFIG_NO_EXCEPTIONS_BUT_WITH_ALL_ASSERTS', '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS']
if host_machine.system() == 'wasi'
  test_flags += ['-DDOCTEST_CONFIG_NO_MULTITHREADING', '-DDOCTEST_CONFIG_NO_POSIX_SIGNALS']
endif
# The library is what has to be fast; optimising the tests would double the build.
unoptimised = ['optimization=0', 'b_ndebug=false']
test_main = static_library(
  'test_main',
  'support/main.cpp',
  cpp_args: test_flags,
  dependencies: doctest_dep,
  override_options: unoptimised,
  build_by_default: false,
)

test_programs = []
foreach unit, sources : unit_tests
  # The lowest layers are tested without building the rest, which matters under emulation.
  layer = unit.split('/')[0]
  program = executable(
    'test_' + unit.underscorify(),
    sources,
    include_directories: cli_headers,
    cpp_args: test_flags,
    link_with: test_main,
    dependencies: [up_to.get(layer == 'parquet' ? 'scan' : layer, lakekit_compiled_dep), doctest_dep],
    override_options: unoptimised + as_one_file,
    build_by_default: false,
  )
  test(unit, program, suite: layer, timeout: 600, workdir: meson.current_source_dir())
  test_programs += program
endforeach
alias_target('unit_tests', test_main, test_programs)

if get_option('fuzz')
  fuzz_programs = []
  foreach name, file : fuzzers
    fuzz_programs += executable(
      'fuzz_' + name,
      file,
      cpp_args: own_flags,
      link_args: '-fsanitize=fuzzer',
      dependencies: lakekit_compiled_dep,
      build_by_default: false,
    )
  endforeach
  alias_target('fuzzers', test_main, fuzz_programs)
endif
