# Debian's doctest has no pkg-config file, and it is only a header.
doctest_dep = dependency('doctest', required: false)
if get_option('tests').disabled() or not cxx.has_header(
  'doctest/doctest.h',
  dependencies: doctest_dep,
  required: get_option('tests'),
)
  subdir_done()
endif

# Each unit's folder adds its test files, and any fuzzers as {name: [layer, file]}.
unit_tests = {}
fuzzers = {}
foreach layer, units : layers
  foreach unit : units
    subdir(unit)
  endforeach
endforeach

test_flags = own_flags + ['-DDOCTEST_CONFIG_NO_EXCEPTIONS_BUT_WITH_ALL_ASSERTS', '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS']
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
foreach layer, units : layers
  foreach unit : units
    if unit_tests[unit].length() > 0
      program = executable(
        'test_' + unit.underscorify(),
        unit_tests[unit],
        cpp_args: test_flags,
        link_with: test_main,
        dependencies: [up_to[layer], doctest_dep],
        override_options: unoptimised + as_one_file,
        build_by_default: false,
      )
      test(unit, program, suite: layer, timeout: 600, workdir: meson.current_source_dir())
      test_programs += program
    endif
  endforeach
endforeach
alias_target('unit_tests', test_main, test_programs)

if get_option('fuzz')
  fuzz_programs = []
  foreach name, entry : fuzzers
    fuzz_programs += executable(
      'fuzz_' + name,
      entry[1],
      cpp_args: own_flags,
      link_args: '-fsanitize=fuzzer',
      dependencies: up_to[entry[0]],
      build_by_default: false,
    )
  endforeach
  alias_target('fuzzers', test_main, fuzz_programs)
endif
