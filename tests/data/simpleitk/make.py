# mypy: disable-error-code="import-not-found, import-untyped"
"""Writes this folder's images and fields with SimpleITK, and what its resampler makes of them."""

from __future__ import annotations

from typing import Any

import numpy as np
import SimpleITK as sitk


def placed(values: Any, spacing: list[float], origin: list[float], turn: float) -> Any:
    """An image or a field on an oblique grid."""
    image = sitk.GetImageFromArray(values, isVector=values.ndim > len(spacing))
    image.SetSpacing(spacing)
    image.SetOrigin(origin)
    if len(spacing) == 3:
        image.SetDirection(sitk.Euler3DTransform((0, 0, 0), turn, -turn / 2, turn).GetMatrix())
    else:
        image.SetDirection(sitk.Euler2DTransform((0, 0), turn).GetMatrix())
    return image


random = np.random.default_rng(1)
for d in (2, 3):
    vectors = random.uniform(-1, 3, (*(5, 6, 7)[-d:], d))
    field = placed(vectors, [1.5, 2, 2.5][:d], [9.0, -22, 4][:d], 0.3)
    sitk.WriteImage(field, f"field-{d}d.nii.gz")
    shape = (6, 7, 8)[-d:]
    for name, values, interpolator in (
        ("scan", random.uniform(1, 100, shape).astype("f4"), sitk.sitkLinear),
        ("labels", random.integers(2**30, 2**30 + 9, shape, "u4"), sitk.sitkNearestNeighbor),
    ):
        image = placed(values, [1.4, 1.7, 2][:d], [10.0, -20, 5][:d], -0.2)
        transform = sitk.DisplacementFieldTransform(sitk.Image(field))
        sitk.WriteImage(image, f"{name}-{d}d.nii.gz")
        result = sitk.Resample(image, field, transform, interpolator)
        sitk.WriteImage(result, f"{name}-{d}d-resampled.nii.gz")
