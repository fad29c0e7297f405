// Only preprocessed. The toolkit's header judges the compiler, and the rest names it.
#include <crt/host_config.h>
#include <limits.h>

// clang-format off
#if defined(__clang__)
fdtdk_compiler Clang __clang_major__ __clang_minor__
#elif defined(__GNUC__)
fdtdk_compiler GCC __GNUC__ __GNUC_MINOR__
#elif defined(_MSC_VER)
fdtdk_compiler MSVC _MSC_VER 0
#endif
fdtdk_glibc __GLIBC__ __GLIBC_MINOR__
