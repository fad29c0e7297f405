"""What check predicts for a program that compiles at run time is what this GPU's driver does."""

import os

from support.environment import package
from support.job_case import JobCase
from support.ptxcheck_case import brief

PROGRAM = r"""
#include <dlfcn.h>
#include <stdio.h>
int nvrtcCreateProgram(), nvrtcCompileProgram(), GET();
static char image[1 << 20];
int main(void) {
  void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *program, *context, *module;
  const char* option = "-arch=sm_90";
  int (*init)() = dlsym(cuda, "cuInit"), (*retain)() = dlsym(cuda, "cuDevicePrimaryCtxRetain");
  int (*use)() = dlsym(cuda, "cuCtxSetCurrent"), (*load)() = dlsym(cuda, "cuModuleLoadData");
  if (init(0) || retain(&context, 0) || use(context)) return 1;
  if (nvrtcCreateProgram(&program, "__global__ void k(int* x) { *x = 1; }", "k.cu", 0, 0L, 0L) ||
      nvrtcCompileProgram(program, 1, &option) || GET(program, image)) return 2;
  printf("%d", load(&module, image));
}
"""


class RuntimeCompilerTest(JobCase):
    def setUp(self):
        super().setUp()
        run = self.ptxcheck("doctor", "--json")
        if not run.json["gpus"]:
            self.assertNotIn("FDTDK_TEST_REQUIRE_GPU", os.environ, run.stdout)
            self.skipTest("there is no GPU")
        if (run.json["gpus"][0]["compute_capability"], run.json["cuda"]) != ("9.0", "13.0"):
            self.skipTest("this fails only on a GPU of 9.0 with a driver of CUDA 13.0")

    def test_nvrtc_13_2_fails_as_ptx_and_works_as_a_cubin(self):
        nvrtc = package("nvrtc-13.2", "**/libnvrtc.so.13")
        self.write("main.c", PROGRAM)
        for function, status, verdict, code in [
            ("nvrtcGetPTX", 1, "fails 222 ptx-too-new", "222"),
            ("nvrtcGetCUBIN", 0, "jit compiles-at-run-time", "0"),
        ]:
            rpath = f"-Wl,--disable-new-dtags,-rpath,{nvrtc.parent}"
            self.tool(
                "cc", "-std=gnu11", f"-DGET={function}", "main.c", nvrtc, rpath, "-ldl", "-o", "app"
            )
            self.assertEqual(brief(self.check(status, "app")[0]), verdict)
            self.assertEqual(
                self.tool(
                    "env",
                    f"LD_LIBRARY_PATH={nvrtc.parent}:{os.environ.get('LD_LIBRARY_PATH', '')}",
                    "./app",
                ),
                code,
            )
