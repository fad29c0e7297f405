"""The warps of examples/imaging, on a GPU."""

from support.imaging import ImagingWarps


class ImagingWarpOnGpuTest(ImagingWarps):
    device = "--gpu"
