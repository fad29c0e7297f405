#include <fmt/format.h>

#include <fdtdk/image/arithmetic.hpp>
#include <stdexcept>

#include "image/least_squares/mesh_cells.hpp"
#include "image/least_squares/rigid_cells.hpp"
#include "image/least_squares/solver.hpp"
#include "image/least_squares/sums.hpp"

namespace fdtdk::image {
namespace detail {
namespace {

// Each block of the resident kernel has two words of 64 bits, through which it tells its sums.
constexpr int mailbox_floats = 4 * resident_threads;

class RigidProblem final : public LeastSquaresProblem, public FusedIterations {
 public:
  RigidProblem(Engine& engine, const ConstImageView& mask, const RigidDeformation& settings)
      : engine_(engine),
        grid_(mask.grid()),
        scratch_(engine, Scratch::padded(mask.size()) + 2 * Scratch::padded(2 * mask.size()) +
                             Scratch::padded(3 * mask.size()) + mailbox_floats),
        mesh_{extent_.size[0],
              extent_.count(),
              static_cast<float>(grid_.spacing[1] / grid_.spacing[0]),
              static_cast<float>(settings.rigidity),
              static_cast<float>(settings.fit),
              reinterpret_cast<unsigned*>(scratch_.take(mask.size())),
              reinterpret_cast<Pair*>(scratch_.take(2 * mask.size())),
              reinterpret_cast<Pair*>(scratch_.take(2 * mask.size())),
              1},
        unknowns_(grid_, {scratch_.take(3 * mask.size()), 3 * mask.size()}, 3),
        mailbox_({mailbox_floats, 1}, {scratch_.take(mailbox_floats), mailbox_floats}) {
    engine.run(RigidSetUp{extent_, mesh_, mask.data(), settings.pin_edge}, least_squares_code());
  }

  /// Their unit of length is the spacing along x, so that no setting depends on the grid's.
  const ImageView& unknowns() const { return unknowns_; }
  void set_reach(double part) { mesh_.reach = static_cast<float>(part); }

  void add_handle(const Checks& checks, const Handle& handle) {
    const auto [x, y] = handle.sample;
    const auto reject = [&](const char* fault) {
      checks.refuse(
          fmt::format("the handle at ({}, {}) {}", handle.sample[0], handle.sample[1], fault));
    };
    if (x < 0 || y < 0 || x >= grid_.size[0] || y >= grid_.size[1]) reject("is outside the image");
    for (const double target : handle.target) checks.finite("a handle's target", target);
    const Offset i = y * mesh_.width + x;
    const unsigned flags = engine_.fetch(mesh_.flags + i);
    if (flags == 0) reject("is outside the shape, which is where the mask is positive");
    if ((flags & has_handle) != 0) reject("is given twice");
    engine_.store(flags | pinned | has_handle, mesh_.flags + i);
    engine_.store(
        Pair{static_cast<float>(handle.target[0] - static_cast<double>(x)),
             static_cast<float>(handle.target[1] - static_cast<double>(y)) * mesh_.aspect},
        mesh_.targets + i);
  }

  double cost(Context& /*context*/, const ConstImageView& x) override {
    rotate(x);
    return total_of(engine_, RigidCost{extent_, mesh_, x.data(), {}});
  }

  void linearise(Context& /*context*/, const ConstImageView& x, const ImageView& gradient,
                 const ImageView& diagonal) override {
    rotate(x);
    engine_.run(RigidLinearise{extent_, mesh_, x.data(), gradient.data(), diagonal.data()},
                least_squares_code());
  }

  void multiply(Context& /*context*/, const ConstImageView& /*x*/,
                const ConstImageView& /*direction*/, const ImageView& /*out*/) override {
    throw std::logic_error("this product is part of iterate");
  }

  int iterate(Context& context, const PcgVectors& vectors, int most) override {
    if (const int count = iterate_in_one_launch(context, vectors, most)) return count;
    const int count = engine_.is_gpu() ? std::min(most, iterations_between_checks) : 1;
    for (int i = 0; i < count; ++i) {
      run_sum(engine_, PcgTurn<RigidMesh>{extent_, vectors, mesh_});
      run_sum(engine_, PcgAdvance<RigidMesh>{extent_, vectors, mesh_});
    }
    return count;
  }

 private:
  void rotate(const ConstImageView& x) {
    engine_.run(RigidRotations{extent_, x.channel(2).data(), mesh_.rotations},
                least_squares_code());
  }

  /// Returns 0 where the GPU cannot, or where a launch costs little beside its work.
  int iterate_in_one_launch(Context& context, const PcgVectors& vectors, int most) {
    constexpr Offset most_samples = 1 << 20;
    constexpr int most_iterations = 500;  // a display's watchdog ends long kernels
    if (!engine_.is_gpu() || mesh_.count > most_samples) return 0;
    const Kernel& kernel = engine_.kernel("fdtdk_rigid_iterate", least_squares_code());
    Launch launch{{}, {resident_threads}, 0, engine_.stream()};
    launch.cooperative = true;
    launch.grid.x = std::min<unsigned>(kernel.resident_blocks(launch),
                                       blocks_for(mesh_.count, resident_threads));
    if (launch.grid.x == 0) return 0;
    const int count = std::min(most, most_iterations);
    assign(context, 0, mailbox_);
    kernel.launch(launch, mesh_, vectors, count, mailbox_.data());
    return count;
  }

  Engine& engine_;
  Grid grid_;
  Extent extent_ = extent_of(grid_);
  Scratch scratch_;
  RigidMesh mesh_;
  ImageView unknowns_;
  ImageView mailbox_;
};

void check_shape(const Checks& checks, const Named& mask, const Named& displacement) {
  require_2d(checks, mask);
  checks.scalar(mask);
  checks.same_grid(mask, displacement);
  checks.field(displacement);
}

}  // namespace
}  // namespace detail

LeastSquaresReport deform_rigidly(Context& context, const ConstImageView& mask,
                                  const ImageView& displacement, const RigidDeformation& settings) {
  const detail::Named shape{"the mask", mask};
  const detail::Named out{"the displacement", displacement};
  const detail::Checks checks(context, "deform_rigidly", {shape, out});
  detail::check_shape(checks, shape, out);
  checks.apart(out, shape);
  checks.positive("rigidity", settings.rigidity);
  checks.positive("fit", settings.fit);
  checks.weight("rigidity", settings.rigidity);
  checks.weight("fit", settings.fit);
  checks.at_least("stages", settings.stages, 1);
  check_settings(checks, settings.solver);

  detail::RigidProblem problem(detail::Engine::of(context), mask, settings);
  for (const Handle& handle : settings.handles) problem.add_handle(checks, handle);
  const ImageView& x = problem.unknowns();
  assign(context, 0, x);
  LeastSquaresReport report;
  for (;; ++report.stage) {
    problem.set_reach(static_cast<double>(report.stage) / settings.stages);
    const bool goes_on =
        run_solver(context, "deform_rigidly", problem, &problem, x, settings.solver, report);
    if (!goes_on || report.stage == settings.stages) break;
  }
  apply(context, Binary::multiply, ImageView::field(x.grid(), {x.data(), displacement.size()}),
        x.grid().spacing[0], displacement);
  return report;
}

void draw_deformed(Context& context, const ConstImageView& in, const ConstImageView& mask,
                   const ConstImageView& displacement, const ImageView& out) {
  const detail::Named source{"the input", in};
  const detail::Named shape{"the mask", mask};
  const detail::Named field{"the displacement", displacement};
  const detail::Named canvas{"the output", out};
  const detail::Checks checks(context, "draw_deformed", {source, shape, field, canvas});
  detail::check_shape(checks, shape, field);
  checks.same_grid(source, shape);
  checks.same_grid(source, canvas);
  checks.same_channels(source, canvas);
  for (const detail::Named& input : {source, shape, field}) checks.apart(canvas, input);
  if (mask.size() >> 31 != 0) checks.refuse("the image has 2^31 samples or more");

  detail::Engine& engine = detail::Engine::of(context);
  detail::Scratch scratch(engine, mask.size());
  float* owners = scratch.take(mask.size());
  assign(context, 0, ImageView(mask.grid(), {owners, mask.size()}));
  const Vector& spacing = mask.grid().spacing;
  const detail::TriangleMesh mesh{
      detail::extent_of(mask.grid()),
      displacement.data(),
      {static_cast<float>(1 / spacing[0]), static_cast<float>(1 / spacing[1])},
      reinterpret_cast<unsigned*>(owners)};
  engine.run(detail::ClaimSamples{mesh.extent, mesh, mask.data()}, detail::least_squares_code());
  engine.run(detail::PaintSamples{mesh.extent, mesh, in.data(), out.data(), in.channels()},
             detail::least_squares_code());
}

}  // namespace fdtdk::image
