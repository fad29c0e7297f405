#pragma once

// Before-and-after pictures.

#include "picture.hpp"

namespace imaging {

/// The same picture with one channel. Where it is transparent it is a middle grey.
Picture grey(const Picture& picture);

/// Two grey pictures on the grid of the second: grey where they agree, else magenta or green.
Picture overlay(const Picture& moving, const Picture& fixed);

/// Panels in rows, in the frame of the last. A volume takes three rows: its axial, coronal and
/// sagittal middle slices.
Picture sheet(const std::vector<std::vector<Picture>>& rows);

}  // namespace imaging
