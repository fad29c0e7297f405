"""For each fleet, either the built output passes ptxcheck, or configuring stops with the cause."""

from support.cmake_project import ProjectTestCase, cmake_list
from support.environment import PTXCHECK, toolkit

VERSIONS = ("12.0", "12.4", "12.9", "13.0", "13.2")

# The GPUs, then the toolkit and the images that they should get.
BUILT = [
    ("H100@580", "13.2", "sm_90 compute_90"),
    ("V100@525.60.13;A100@535;H100@580", "12.9", "sm_70 sm_80 sm_90 compute_90"),
    ("A100@550;A40@550;L40S@550", "12.9", "sm_80 compute_80"),
    ("GTX 750@535;P100@535;GTX 1080@570", "12.9", "sm_50 sm_60 compute_60"),
    ("T4@595;RTX 5090@latest", "13.2", "sm_75 sm_120 compute_120"),
    ("B200@580;B300@580", "13.2", "sm_100 compute_100"),
    ("Jetson AGX Orin@540;A100@12.2", "12.9", "sm_80 sm_87 compute_87"),
    ("sm_90a@12.0", "12.9", "sm_90a compute_90"),
    ("L4@700.10", "13.2", "sm_89 compute_89"),
]

# The GPUs, then the cause and a part of the message.
STOPPED = [
    ("K80@470;B200@580", "arch-dropped-by-toolkit", "K80 (3.7) needs CUDA 11.8 or earlier B200"),
    ("K80;RTX 5090", "arch-dropped-by-toolkit", "RTX 5090 (12.0) needs CUDA 12.8 or later"),
    ("V100@580;Thor@580", "arch-dropped-by-toolkit", "V100 (7.0) needs CUDA 12.9 or earlier"),
    ("C2050@390;A100@535", "arch-dropped-by-toolkit", "C2050 (2.0) needs CUDA 8.0 or earlier"),
    ("V100@470.57.02;B200@570", "driver-too-old", "driver 470.57.02, on V100 (7.0), needs"),
    ("H100@470", "driver-too-old", "H100 (9.0) needs driver 520.61.05"),
    ("B200@550", "driver-too-old", "B200 (10.0) needs driver 570.26"),
    ("K80@535", "driver-too-new", "its last branch is 470"),
    ("V100@590", "driver-too-new", "its last branch is 580"),
    ("V100@470.57.02", "toolkit-not-found", "install CUDA 11.4"),
    ("K80@470", "toolkit-not-found", "K80 (3.7) needs CUDA 11.8 or earlier"),
    ("A100@510;H100@535", "toolkit-not-found", "This build needs CUDA 11.8."),
    ("VR200@615", "toolkit-not-found", "install CUDA 13.4"),
]


class FleetTableTest(ProjectTestCase):
    def setUp(self):
        self.hints = cmake_list(*map(toolkit, VERSIONS))

    def test_fleets_that_can_be_served(self):
        # One build folder for each toolkit, which also shows that a new fleet rebuilds.
        projects = {}
        for gpus, version, images in BUILT:
            with self.subTest(gpus):
                if version not in projects:
                    projects[version] = self.project(
                        "fdtdk_select_toolkit()\nfdtdk_add_kernels(k SOURCES kernel.cu)\n"
                        "add_library(mine SHARED $<TARGET_OBJECTS:k>)\nfdtdk_check_target(mine)",
                        "CXX",
                    )
                project = projects[version]
                result = project.configure(FDTDK_GPUS=gpus, FDTDK_TOOLKIT_HINTS=self.hints)
                self.assert_chooses(result, toolkit(version))
                self.assert_passes(project.build())
                self.assertEqual(project.architectures("libmine.so"), sorted(images.split()))
                targets = [f"--gpu={gpu}" for gpu in gpus.split(";")]
                library = project.build_dir / "libmine.so"
                check = project.run([PTXCHECK, "check", "--strict", library, *targets])
                self.assert_passes(check)
                self.assertNotIn("jit", check.output)

    def test_fleets_that_cannot(self):
        for gpus, cause, message in STOPPED:
            with self.subTest(gpus):
                result = self.project().configure(FDTDK_GPUS=gpus, FDTDK_TOOLKIT_HINTS=self.hints)
                self.assert_fails(result, f"error[{cause}]", message)

    def test_a_gpu_newer_than_the_tables_only_warns(self):
        result = self.project().configure(FDTDK_GPUS="A100;15.0", FDTDK_TOOLKIT_HINTS=self.hints)
        self.assert_passes(result, "warning[beyond-tables]", "Images: sm_80 compute_80")
