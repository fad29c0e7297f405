"""Programs, libraries and objects, from real compilers and linkers."""

import os

from support.cmake_project import require_program
from support.environment import toolkit
from support.ptxcheck_case import H100, SM_80, SM_90, PtxcheckCase, recorded

CXX = os.environ.get("CXX", "c++")
MAIN = "#include <cuda_runtime.h>\nint main() { return cudaDeviceSynchronize(); }\n"


class ElfFilesTest(PtxcheckCase):
    def test_objects_and_libraries_stripped_or_not(self):
        self.nvcc("12.4", "-arch=sm_80", "-c", "-Xcompiler=-fPIC", self.kernel("blur"))
        self.nvcc("12.4", "-arch=sm_80", "-shared", "blur.o", "-o", "libblur.so")
        self.tool(require_program("strip"), "libblur.so", "-o", "stripped.so")
        headless = bytearray((self.folder / "stripped.so").read_bytes())
        headless[0x28:0x30], headless[0x3C:0x40] = bytes(8), bytes(4)
        self.write("no-sections.so", bytes(headless))
        for name in ("blur.o", "libblur.so", "stripped.so", "no-sections.so"):
            with self.subTest(name):
                self.assert_verdict(0, "native", name, "--gpu=A100@525")
                self.assert_verdict(1, "fails 222 ptx-too-new", name, "--gpu=H100@535")
                self.assert_verdict(1, "fails 35 driver-too-old", name, "--gpu=A100@470")

    def test_separated_debug_information_has_no_code(self):
        self.nvcc("12.4", "-shared", "-Xcompiler=-fPIC", self.kernel("blur"), "-o", "libblur.so")
        self.tool(require_program("objcopy"), "--only-keep-debug", "libblur.so", "blur.debug")
        self.assert_verdict(3, "no-device-code", "blur.debug", H100)

    def test_link_time_optimised_code(self):
        self.write("main.cpp", "int main() {}\n")
        self.nvcc("13.0", "-dc", "-gencode=arch=compute_90,code=lto_90", self.kernel("blur"))
        result = self.assert_verdict(1, "fails 209 no-kernel-image", "blur.o", H100)
        self.assertIn("nvcc -dlto", result["findings"][0]["fixes"][0])
        self.nvcc("13.0", "-dlto", "-arch=sm_90", "blur.o", "main.cpp", "-o", "program")
        self.assert_verdict(0, "native", "program", H100)

    def test_relocatable_code_from_a_linker_that_leaves_pointers_to_relocations(self):
        self.nvcc("12.4", "-dc", "-arch=sm_80", "-Xcompiler=-fPIC", self.kernel("blur"))
        self.nvcc("12.4", "-dlink", "-arch=sm_80", "-Xcompiler=-fPIC", "blur.o", "-o", "link.o")
        self.tool(require_program("ld.lld"), "-shared", "blur.o", "link.o", "-o", "libblur.so")
        roles = [module["role"] for module in self.inspect("libblur.so")[0]["modules"]]
        self.assertCountEqual(roles, ["linked", "relocatable"])
        self.assert_verdict(0, "jit", "libblur.so", H100)

    def test_a_device_linked_static_library_is_judged_like_its_program(self):
        self.nvcc("12.4", "-dc", "-arch=sm_80", self.kernel("blur"))
        self.nvcc("12.4", "-dlink", "-arch=sm_80", "blur.o", "-o", "link.o")
        self.tool(require_program("ar"), "rcs", "libblur.a", "blur.o", "link.o")
        self.assert_members(0, {"blur.o": "jit"}, "libblur.a")

    def test_clangs_output(self):
        self.write(
            "blur.cu",
            'extern "C" int cudaConfigureCall(), cudaLaunch(void*), '
            "cudaSetupArgument(void*, long, long);\n"
            "__attribute__((global)) void blur(float* x) { *x = 1; }\n",
        )
        clang = [
            require_program("clang++"),
            "-nocudainc",
            "-nocudalib",
            "--cuda-gpu-arch=sm_70",
            "-w",
        ]
        self.tool(*clang, "--cuda-device-only", "-S", "blur.cu", "-o", "blur.ptx")
        self.assert_verdict(0, "jit", "blur.ptx", H100)
        self.write("blur.fatbin", recorded(SM_80))
        self.tool(
            *clang,
            "--cuda-path=/nonexistent",
            "--cuda-host-only",
            "-c",
            "blur.cu",
            "-Xclang",
            "-fcuda-include-gpubinary",
            "-Xclang",
            "blur.fatbin",
        )
        self.assert_verdict(0, "native", "blur.o", "--gpu=A100@535")
        self.assert_verdict(1, "fails 209 no-kernel-image", "blur.o", H100)

    def test_images_in_a_programs_own_data(self):
        for name, image in {"fatbin": SM_80, "ptx": "cuda13.2-compute_75.ptx"}.items():
            values = ",".join(map(str, recorded(image) + b"\0"))
            self.write(
                f"{name}.cpp",
                f"extern const unsigned char image[] = {{{values}}};\nint main() {{}}",
            )
            self.tool(CXX, f"{name}.cpp", "-o", name)
        self.assert_verdict(0, "native", "fatbin", "--gpu=A100@535")
        self.assert_verdict(1, "fails 222 ptx-too-new", "ptx", H100)
        (module,) = self.inspect("ptx")[0]["modules"]
        self.assertEqual((module["section"], module["role"]), (".rodata", "embedded"))


class RuntimeTest(PtxcheckCase):
    def link(self, version, *arguments):
        (target,) = (toolkit(version) / "targets").iterdir()
        self.write("main.cpp", MAIN)
        self.tool(
            CXX,
            "main.cpp",
            f"-I{target}/include",
            f"-L{target}/lib",
            *arguments,
            "-ldl",
            "-lrt",
            "-pthread",
            "-s",
            "-o",
            "program",
        )
        return "program"

    def test_cuda_13_needs_driver_580_whatever_the_images(self):
        self.nvcc("12.0", "-c", "-arch=sm_80", self.kernel("blur"))
        for runtime in ("-lcudart_static", "-lcudart"):
            with self.subTest(runtime):
                program = self.link("13.0", "blur.o", runtime)
                result = self.assert_verdict(
                    1, "fails 35 driver-too-old", program, "--gpu=A100@535", "--no-deps"
                )
                self.assertEqual(
                    result["findings"][0]["fixes"][-1], "use driver 580.65.06 or later"
                )
                self.assert_verdict(0, "native", program, "--gpu=A100@580")

    def test_a_program_without_kernels_is_judged_by_its_runtime(self):
        for version, too_old, enough in [
            ("12.0", 520, 525),
            ("12.9", 520, 525),
            ("13.2", 575, 580),
        ]:
            with self.subTest(version):
                program = self.link(version, "-lcudart_static")
                self.assert_verdict(1, "fails 35 driver-too-old", program, f"--gpu=A100@{too_old}")
                self.assert_verdict(3, "no-device-code", program, f"--gpu=A100@{enough}")


class OtherPlatformsTest(PtxcheckCase):
    def assemble(self, triple, image, name):
        self.write("image", recorded(image))
        flags = '"dr"' if "windows" in triple else '"a"'
        self.write("code.s", f'.section .nv_fatbin,{flags}\n.balign 8\n.incbin "image"\n')
        self.tool(require_program("clang++"), f"--target={triple}", "-c", "code.s", "-o", name)
        return name

    def test_objects_of_other_processors(self):
        hosts = {
            "aarch64-linux-gnu": "aarch64",
            "powerpc64le-linux-gnu": "ppc64le",
            "i386-linux-gnu": "x86",
            "x86_64-pc-windows-msvc": "x86-64",
        }
        for triple, host in hosts.items():
            with self.subTest(triple):
                name = self.assemble(triple, SM_90, "code.o")
                self.assertEqual(self.inspect(name)[0]["host"], host)
                self.assert_verdict(0, "native", name, H100)

    def test_a_dll_with_its_imported_runtime(self):
        self.write("cudart.def", "LIBRARY cudart64_13.dll\nEXPORTS cudaFree\n")
        link = require_program("lld-link")
        self.tool(link, "/machine:x64", "/def:cudart.def", "/out:cudart.lib")
        name = self.assemble("x86_64-pc-windows-msvc", SM_90, "code.obj")
        self.tool(
            link, "/dll", "/noentry", "/include:cudaFree", name, "cudart.lib", "/out:blur.dll"
        )
        self.assertEqual(self.inspect("blur.dll")[0]["modules"][0]["section"], ".nv_fatb")
        self.assert_verdict(0, "native", "blur.dll", "--gpu=H100@581.15", "--os=windows")
        self.assert_verdict(
            1, "fails 35 driver-too-old", "blur.dll", "--gpu=H100@572.61", "--os=windows"
        )
        self.write("cut.dll", (self.folder / "blur.dll").read_bytes()[:2000])
        self.assert_unreadable("cut.dll", "unreadable", "COFF section", "at offset 0x")

    def test_static_libraries_of_every_flavour(self):
        names = ["a_name_longer_than_sixteen.o", "short.o"]
        expected = dict(zip(names, ["native", "fails"]))
        for triple, commands in {
            "x86_64-linux-gnu": [
                ["ar", "rcs", "gnu.a"],
                ["ar", "rcsT", "thin.a"],
                ["llvm-ar", "--format=bsd", "rcs", "bsd.a"],
            ],
            "x86_64-pc-windows-msvc": [["llvm-lib", "/out:windows.lib"]],
        }.items():
            self.assemble(triple, SM_90, names[0])
            self.assemble(triple, SM_80, names[1])
            for program, *arguments in commands:
                with self.subTest(arguments):
                    self.tool(require_program(program), *arguments, *names)
                    self.assert_members(1, expected, arguments[-1].replace("/out:", ""))
        (self.folder / "short.o").unlink()
        self.assert_unreadable("thin.a", "unreadable", "No such file")

    def test_microsofts_table_of_long_names(self):
        def member(name, content):
            return (
                f"{name:<48}{len(content):<10}`\n".encode() + content + b"\n" * (len(content) % 2)
            )

        tables = (
            member("/", bytes(4)) + member("/", bytes(8)) + member("//", b"x.obj\0dir\\long.obj\0")
        )
        self.write("msvc.lib", b"!<arch>\n" + tables + member("/6", recorded(SM_90)))
        self.assert_members(0, {"dir\\long.obj": "native"}, "msvc.lib")
