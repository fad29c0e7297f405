#pragma once

// The names that the pattern files give to sightings, and that the rules tell apart.

namespace fdtdk::explain {

/// Of Sign::software.
namespace software {
inline constexpr const char* clang = "clang";
inline constexpr const char* cmake = "CMake";
inline constexpr const char* cuda = "CUDA";
inline constexpr const char* cupy = "CuPy";
inline constexpr const char* jax = "JAX";
inline constexpr const char* julia = "Julia";
inline constexpr const char* kokkos = "Kokkos";
inline constexpr const char* numba = "Numba";
inline constexpr const char* nvcc = "nvcc";
inline constexpr const char* nvjitlink = "nvJitLink";
inline constexpr const char* python = "Python";
inline constexpr const char* pytorch = "PyTorch";
inline constexpr const char* tensorflow = "TensorFlow";
inline constexpr const char* terra = "Terra";
inline constexpr const char* triton = "Triton";
inline constexpr const char* windows = "Windows";
}  // namespace software

/// What refused an architecture.
namespace refuser {
inline constexpr const char* nvcc = "nvcc";
inline constexpr const char* ptxas = "ptxas";
inline constexpr const char* nvrtc = "NVRTC";
inline constexpr const char* nvvm = "NVVM";
inline constexpr const char* arch_list = "the build script";
}  // namespace refuser

/// The host compiler that was refused.
namespace host {
inline constexpr const char* gcc = "GCC";
inline constexpr const char* clang = "Clang";
inline constexpr const char* msvc = "MSVC";
}  // namespace host

/// What a message of another sign is about.
namespace subject {
inline constexpr const char* unnamed_code = "the code";
inline constexpr const char* parameter_packs = "parameter packs";
inline constexpr const char* libc_memcpy = "memcpy";
inline constexpr const char* libc_archives = "nvlink";
inline constexpr const char* ptx_in_memory = "application ptx input";
inline constexpr const char* pytorch_and_nvcc = "nvcc and PyTorch";
inline constexpr const char* package_and_libraries =
    "a package and the CUDA libraries that it loads";
inline constexpr const char* visual_studio_integration = "CUDA's Visual Studio integration";
inline constexpr const char* toolkit_for_clang = "a toolkit that clang recognises";
}  // namespace subject

}  // namespace fdtdk::explain
