project(
  'lakekit',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'optimization=2', 'b_ndebug=if-release', 'warning_level=2'],
)

cxx = meson.get_compiler('cpp')
headers = include_directories('include')

# xxHash is used as a header, so there is nothing of it to link.
system_deps = host_machine.system() == 'wasi' ? [] : [dependency('threads')]
cxx.has_header('xxhash.h', required: true)

zstd_packages = get_option('zstd') ? ['libzstd'] : []
zstd_flags = get_option('zstd') ? [] : ['-DLAKEKIT_WITH_ZSTD=0']
foreach package : zstd_packages
  system_deps += dependency(package)
endforeach

# The command takes every opt-in that is found; a project that embeds lakekit gets only those it asks for.
opt_in_flags = zstd_flags
codec_packages = zstd_packages
foreach name, packages : {'gzip': ['zlib'], 'brotli': ['libbrotlidec', 'libbrotlienc'], 's3': ['libcurl']}
  found = []
  foreach package : packages
    candidate = dependency(package, required: get_option(name).disable_auto_if(meson.is_subproject()))
    found += candidate.found() ? [candidate] : []
  endforeach
  if found.length() == packages.length()
    system_deps += found
    codec_packages += name == 's3' ? [] : packages
    opt_in_flags += '-DLAKEKIT_WITH_@0@=1'.format(name.to_upper())
  endif
endforeach

# On Windows, an object holds the library's many sections only in the larger format.
on_windows = host_machine.system() == 'windows'
like_msvc = cxx.get_argument_syntax() == 'msvc'
if like_msvc
  opt_in_flags += cxx.get_supported_arguments('/bigobj', '/utf-8', '/Zc:preprocessor')
elif on_windows
  opt_in_flags += cxx.get_supported_arguments('-Wa,-mbig-obj')
endif

# Header-only.
lakekit_dep = declare_dependency(include_directories: headers, compile_args: opt_in_flags, dependencies: system_deps)
meson.override_dependency('lakekit', lakekit_dep)

own_flags = like_msvc ? ['/GR-', '/Gy'] : ['-fno-exceptions', '-fno-rtti', '-ffunction-sections', '-fdata-sections']
own_flags += cxx.get_id() == 'gcc' ? ['-Wno-psabi'] : []  # notes about GCC 7's ARM calling convention
own_flags += get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : []

# Parsing the headers once for a whole program, and not for each of its files, halves the build.
as_one_file = ['unity=on', 'unity_size=100']

# The entry headers list the bodies, lowest layer first. Each folder's bodies become one object.
fs = import('fs')
layers = ['core', 'codec', 'data', 'storage', 'parquet_writer', 'append', 'expr', 'parquet', 'scan', 'text', 'log', 'hudi', 'table']

# up_to[layer] is that layer and those below it, compiled once.
up_to = {}
compiled = []
foreach layer : layers
  units = {}
  foreach line : fs.read('include/lakekit' / layer + '.hpp').split('\n')
    if line.endswith('.inl"')
      unit = fs.parent(line.split('/detail/')[1]).underscorify()
      units += {unit: units.get(unit, []) + [line]}
    endif
  endforeach
  sources = []
  foreach unit, lines : units
    sources += configure_file(
      input: 'tools/unit.cpp.in',
      output: 'lakekit_@0@.cpp'.format(unit),
      configuration: {'bodies': '\n'.join(lines)},
    )
  endforeach
  compiled = [
    static_library(
      'lakekit_' + layer,
      sources,
      cpp_args: own_flags + ['-DLAKEKIT_COMPILE_ONCE'],
      dependencies: lakekit_dep,
      gnu_symbol_visibility: 'hidden',
      override_options: ['unity=off'],
      build_by_default: false,
    ),
  ] + compiled
  up_to += {
    layer: declare_dependency(compile_args: '-DLAKEKIT_COMPILE_ONCE', link_with: compiled, dependencies: lakekit_dep),
  }
endforeach

lakekit_compiled_dep = up_to['table']
meson.override_dependency('lakekit-compiled', lakekit_compiled_dep)

if not meson.is_subproject()
  subdir('tools')
  # Loading shared libraries is a good part of a short command's time.
  static_command = get_option('static_command') and get_option('b_sanitize') == 'none'
  command_link_flags = cxx.get_supported_link_arguments(
    ['-Wl,--gc-sections'] + (static_command ? ['-static-libstdc++', '-static-libgcc'] : []),
  )
  if on_windows
    # The stack that other systems give, for deeply nested values; and `wmain`.
    command_link_flags += like_msvc ? ['/STACK:8388608'] : ['-Wl,--stack,8388608', '-municode']
    command_link_flags += static_command and not like_msvc ? ['-static'] : []
  endif
  command_libraries = [cxx.find_library('dl', required: false)]
  command_libraries += host_machine.system() == 'darwin' ? [cxx.find_library('iconv')] : []
  static_codecs = []
  foreach package : static_command ? codec_packages : []
    static_codecs += dependency(package, static: true, required: false)
  endforeach
  executable(
    'lakekit',
    cli_sources,
    include_directories: cli_headers,
    cpp_args: own_flags,
    link_args: command_link_flags,
    dependencies: [static_codecs, lakekit_compiled_dep, conformance_dep, command_libraries],
    override_options: as_one_file,
    install: true,
  )
  if get_option('capi')
    shared_library(
      'lakekit',
      capi_sources,
      include_directories: cli_headers,
      cpp_args: own_flags,
      link_args: cxx.get_supported_link_arguments('-Wl,--gc-sections'),
      dependencies: lakekit_compiled_dep,
      gnu_symbol_visibility: 'inlineshidden',
      override_options: as_one_file,
      vs_module_defs: capi_exports,
      soversion: '0',
      install: true,
    )
  endif
  subdir('examples')
  subdir('tests')
  subdir('bench')
endif
