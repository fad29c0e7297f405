fdtdk_add_python_tests(gpu)
