#pragma once

// What is wrong only in the light of the whole scene. Each throws an Error that names it.

#include <vector>

#include "fdtd/scene/excitation.hpp"

namespace fdtdk::fdtd {

/// The cells must carry the source's band in vacuum, and a plane's wave along its normal.
void require_resolved_launch(const Lattice& lattice, const Source& source, const Spectrum& spectrum,
                             double index);
void require_phasor_convention(const Source& source, const Spectrum& spectrum,
                               const Currents& currents);
/// The cells must carry each source's band in each dielectric.
void require_resolved_media(const Lattice& lattice, const Excitation& excitation,
                            const Media& media);
/// A transform's samples must not fold any source's band onto its frequencies.
void require_no_aliasing(const Lattice& lattice, const Excitation& excitation, const Media& media,
                         const std::vector<double>& frequencies, std::int64_t every);
/// A current within a PML or an absorber must continue one outside it.
void require_currents_outside_layers(const Lattice& lattice, const std::vector<Source>& sources);

}  // namespace fdtdk::fdtd
