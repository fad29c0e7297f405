// The tables of NVIDIA's libraries, and of the driver's symbols.

#include "compat/tables/cuda_libraries.hpp"

#include <gtest/gtest.h>

#include <utility>

#include "compat/tables/driver_symbols.hpp"

namespace fdtdk::compat {
namespace {

TEST(CudaLibraries, ReadsNamesOfBothSystems) {
  EXPECT_EQ(parse_library_name("libcublasLt.so.12")->library->stem, "cublas");
  EXPECT_EQ(parse_library_name("libcusparseLt.so.0")->library->stem, "cusparselt");
  EXPECT_EQ(parse_library_name("cudart64_110.dll")->major, 11);
  EXPECT_EQ(parse_library_name("nvrtc-builtins64_121.dll")->minor, 1);
  EXPECT_FALSE(parse_library_name("libcurl.so.4"));
  EXPECT_FALSE(parse_library_name("libcups.so.2"));
  EXPECT_EQ(library_of_symbol("cuTensorMapEncodeTiled"), nullptr);
}

TEST(CudaLibraries, NoStemHidesAnother) {
  for (const CudaLibrary& library : cuda_libraries()) {
    EXPECT_EQ(parse_library_name("lib" + library.stem + ".so")->library, &library) << library.stem;
  }
}

TEST(CudaLibraries, TellsTheDriversFromTheToolkits) {
  for (const char* name : {"libcuda.so.1", "libnvidia-ml.so.1", "libnvidia-encode.so.1",
                           "libnvcuvid.so.1", "nvcuda.dll"}) {
    EXPECT_TRUE(belongs_to_driver(name) && !is_cuda_library(name)) << name;
  }
  for (const char* name : {"libcudart.so.12", "libnvJitLink.so.12", "libcudnn_ops.so.9"}) {
    EXPECT_TRUE(is_cuda_library(name) && !belongs_to_driver(name)) << name;
  }
}

TEST(CudaLibraries, ASonameGivesItsToolkitOnlyWhereItHasKeptStep) {
  EXPECT_EQ(toolkit_of(*parse_library_name("libcufft.so.11")), (Version{12, 0}));
  EXPECT_EQ(toolkit_of(*parse_library_name("libcudart.so.10.1")), (Version{10, 1}));
  EXPECT_FALSE(toolkit_of(*parse_library_name("libcurand.so.10")));
  EXPECT_FALSE(toolkit_of(*parse_library_name("libcudnn.so.9")));
}

TEST(DriverSymbols, EachRevisionAndStreamFormHasItsOwnDate) {
  const std::pair<const char*, Version> dates[] = {{"cuInit", {2, 0}},
                                                   {"cuCtxCreate", {2, 0}},
                                                   {"cuCtxCreate_v2", {3, 2}},
                                                   {"cuCtxCreate_v3", {11, 4}},
                                                   {"cuCtxCreate_v4", {12, 5}},
                                                   {"cuMemcpyHtoD_v2_ptds", {7, 0}},
                                                   {"cuMemPrefetchAsync_ptsz", {8, 0}},
                                                   {"cuMemPrefetchAsync_v2_ptsz", {12, 2}},
                                                   {"cuGetProcAddress_v2", {12, 0}},
                                                   {"cuGraphicsGLRegisterBuffer", {3, 0}},
                                                   {"cuGreenCtxGetId", {13, 0}}};
  for (const auto& [symbol, cuda] : dates)
    EXPECT_EQ(first_cuda_with_symbol(symbol), cuda) << symbol;
  for (const char* other : {"", "cuCtx", "cuInit_v9", "cuInit_ptsz", "cudaMalloc"}) {
    EXPECT_FALSE(first_cuda_with_symbol(other)) << other;
  }
}

}  // namespace
}  // namespace fdtdk::compat
