"""What a real driver answered on an H100."""

import csv

from support.environment import RECORDED_DIR
from support.ptxcheck_case import H100, PtxcheckCase

COLUMNS = {
    "driver_580": [H100],
    "driver_580_force_jit": [H100, "--env", "CUDA_FORCE_PTX_JIT=1"],
    "driver_580_disable_jit": [H100, "--env", "CUDA_DISABLE_PTX_JIT=1"],
    "driver_595": ["--gpu", "H100", "--driver", "595.45.04"],
}


class RecordedImagesTest(PtxcheckCase):
    def test_every_image_gets_the_recorded_code_in_every_column(self):
        with (RECORDED_DIR / "verdicts.tsv").open() as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        self.assertEqual(len(rows), len(list((RECORDED_DIR / "images").iterdir())))
        for column, arguments in COLUMNS.items():
            with self.subTest(column):
                recorded = [row for row in rows if row[column] != "-"]
                paths = [RECORDED_DIR / "images" / row["image"] for row in recorded]
                results = self.check(1, *paths, *arguments)
                self.assertEqual(
                    {row["image"]: result["cuda_error"] for row, result in zip(recorded, results)},
                    {row["image"]: int(row[column]) for row in recorded},
                )

    def test_both_jit_variables_at_once(self):
        images = RECORDED_DIR / "images"
        both = [H100, "--env", "CUDA_FORCE_PTX_JIT=1", "--env", "CUDA_DISABLE_PTX_JIT=1"]
        self.assert_verdict(
            1, "fails 223 jit-disabled", images / "cuda13.0-sm_90+compute_90.fatbin", *both
        )
        self.assert_verdict(1, "fails 209 no-kernel-image", images / "cuda13.0-sm_90.fatbin", *both)
        self.assert_verdict(0, "native", images / "cuda13.0-sm_90.cubin", *both)


SASS_90 = "-gencode=arch=compute_90,code=sm_90"
SASS_80 = "-gencode=arch=compute_80,code=sm_80"


class RecordedProgramsTest(PtxcheckCase):
    def program(self, version, first, second, *link):
        self.write("main.cpp", "int main() {}\n")
        self.nvcc(version, "-c", self.kernel("first"), *first.split())
        self.nvcc(version, "-c", self.kernel("second"), *second.split())
        self.nvcc(version, "first.o", "second.o", "main.cpp", *link, "-o", "program")
        return "program"

    def relocatable(self, version, flag):
        return self.program(version, f"{flag} -rdc=true", f"{flag} -rdc=true", flag, "-rdc=true")

    def test_a_mixed_build_loses_one_kernel(self):
        program = self.program("13.0", SASS_90, SASS_80)
        result = self.assert_verdict(1, "partial 209 no-kernel-image", program, H100)
        self.assertIs(result["deliberate"], False)
        self.assertEqual(result["kernels"], ["second(float*)"])

    def test_one_file_with_ptx_that_is_too_new(self):
        program = self.program("13.2", "-arch=sm_90", "-arch=sm_80")
        self.assert_verdict(1, "fails 222 ptx-too-new", program, H100)

    def test_minor_version_compatibility(self):
        self.assert_verdict(0, "native", self.program("13.2", "-arch=sm_90", "-arch=sm_90"), H100)

    def test_old_ptx(self):
        self.assert_verdict(0, "jit", self.program("12.0", "-arch=sm_70", "-arch=sm_70"), H100)

    def test_the_linkers_empty_module_counts_neither_way(self):
        program = self.program("13.0", SASS_90, SASS_90)
        modules = self.inspect(program)[0]["modules"]
        self.assertEqual(
            [m["images"][0]["arch"] for m in modules if not m["has_kernels"]], ["sm_75"]
        )
        self.assert_verdict(0, "native", program, H100)
        self.assert_verdict(1, "fails 209 no-kernel-image", program, "--gpu=T4@580")

    def test_relocatable_code_is_compiled_by_the_driver(self):
        program = self.relocatable("13.0", "-arch=sm_80")
        self.assert_verdict(0, "jit", program, H100)
        self.assert_verdict(0, "native", program, "--gpu=A100@580")

    def test_relocatable_ptx_that_is_too_new(self):
        self.assert_verdict(
            1, "fails 222 ptx-too-new", self.relocatable("13.2", "-arch=sm_80"), H100
        )

    def test_relocatable_code_without_ptx(self):
        self.assert_verdict(1, "fails 500 no-kernel-image", self.relocatable("13.0", SASS_80), H100)
