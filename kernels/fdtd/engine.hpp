#pragma once

#include <fdtdk/device.hpp>
#include <fdtdk/stream.hpp>
#include <memory>
#include <string>
#include <variant>

#include "fdtd/update/sweep.hpp"

namespace fdtdk::fdtd {

using Operation = std::variant<Copy, ClampedCopy, Wrap, Sample, Inject, Polarise, Transform,
                               EnergyReduction, PoleEnergyReduction>;

/// The loops over cells, on one kind of device. A GPU only queues them.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Why the device cannot take several steps in a sweep, or nothing. Both need no memory
  /// behind the step.
  virtual std::string obstacle_to_blocking(const StepArguments& step) const = 0;
  virtual bool gains_by_blocking(const StepArguments& step,
                                 const std::vector<Patch>& poles) const = 0;
  /// Before blocked sweeps, whenever the coefficients have changed.
  virtual void follow_materials(const StepArguments& step, float largest_coefficient) = 0;

  virtual void sweep(const Sweep& sweep, Part part) = 0;
  virtual void run(const Operation& operation) = 0;
};

std::unique_ptr<Engine> make_cpu_engine();
std::unique_ptr<Engine> make_gpu_engine(const Device& gpu, StreamHandle stream);

}  // namespace fdtdk::fdtd
