fdtdk_add_python_tests(cli)
add_subdirectory(gpu)
