cmake_folder = 'share/cmake/lakekit'
install_data('lakekit-targets.cmake', install_dir: cmake_folder)
foreach name : ['lakekit-config.cmake', 'lakekit-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {'includedir': get_option('includedir'), 'datadir': get_option('datadir'), 'version': meson.project_version()},
    format: 'cmake@',
    install_dir: cmake_folder,
  )
endforeach
