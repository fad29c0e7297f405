#include "image/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/causes.hpp"
#include "base/text.hpp"

namespace fdtdk::image::detail {
namespace {

template <std::size_t n>
bool is_near(const std::array<double, n>& a, const std::array<double, n>& b, double least,
             double most = HUGE_VAL) {
  constexpr double rounding = 1e-6;  // files keep these as floats
  for (std::size_t i = 0; i < n; ++i) {
    if (std::abs(a[i] - b[i]) > std::clamp(rounding * std::abs(a[i]), least, most)) return false;
  }
  return true;
}

/// The name of the first property in which two grids of one size differ, or null.
const char* differing_property(const Grid& a, const Grid& b) {
  if (!is_near(a.spacing, b.spacing, 0)) return "spacing";
  // Far from the world's origin, as on a map, a float's rounding would be whole samples.
  const double sample = finest_spacing(a);
  if (!is_near(a.origin, b.origin, 1e-4 * sample, 1e-3 * sample)) return "origin";
  return is_near(a.direction, b.direction, 1e-6) ? nullptr : "direction";
}

std::string property_text(const Grid& grid, std::string_view property) {
  if (property == "direction") return fmt::format("({})", fmt::join(grid.direction, ", "));
  return fmt::format("({})", fmt::join(property == "origin" ? grid.origin : grid.spacing, ", "));
}

bool overlap(const ConstImageView& a, const ConstImageView& b) {
  const std::less<> before;
  return before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
}

}  // namespace

void refuse(std::string message, std::vector<std::string> fixes) {
  fail(cause::invalid_argument, std::move(message), std::move(fixes));
}

std::string text_of(const Size& size) {
  return fmt::format("{}", fmt::join(size.begin(), size.end() - (size[2] == 1 ? 1 : 0), "x"));
}

double finest_spacing(const Grid& grid) {
  double finest = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] > 1) finest = std::min(finest, grid.spacing[axis]);
  }
  return grid.count() > 1 ? finest : grid.spacing[0];
}

double cell_volume(const Grid& grid) {
  return grid.spacing[0] * grid.spacing[1] * (grid.dimensions() == 3 ? grid.spacing[2] : 1);
}

bool is_same_grid(const Grid& a, const Grid& b) {
  return a.size == b.size && differing_property(a, b) == nullptr;
}

Checks::Checks(const Context& context, const char* operation,
               std::initializer_list<Named> arguments)
    : device_(context.device()), operation_(operation) {
  for (const Named& argument : arguments) on_device(argument.name, argument.view.data());
}

void Checks::refuse(const std::string& message, std::vector<std::string> fixes) const {
  detail::refuse(fmt::format("{}: {}", operation_, message), std::move(fixes));
}

void Checks::on_device(const char* name, const void* pointer) const {
  if (pointer == nullptr) refuse(fmt::format("{} is a null pointer", name));
  bool is_usable = false;
  try {
    is_usable = fdtdk::detail::is_reachable(device_, pointer);
  } catch (const Error& error) {
    refuse(fmt::format("{} is on the wrong device: {}", name, error.finding().message));
  }
  if (is_usable) return;
  refuse(fmt::format("{} is in the host's memory, and the work is on the {}", name,
                     device_.description()),
         {"upload it to an Image on that device"});
}

void Checks::channels(const Named& a, int count) const {
  if (a.view.channels() == count) return;
  refuse(fmt::format("{} has {}, and must have {}", a.name, counted(a.view.channels(), "channel"),
                     count));
}

void Checks::field(const Named& a) const {
  const int dimensions = a.view.grid().dimensions();
  if (a.view.channels() == dimensions) return;
  refuse(fmt::format("{} has {}, and a {}D vector field has {}", a.name,
                     counted(a.view.channels(), "channel"), dimensions, dimensions),
         {"make it with Image::field or ImageView::field"});
}

void Checks::same_grid(const Named& a, const Named& b) const {
  const Grid& first = a.view.grid();
  const Grid& second = b.view.grid();
  if (first.size != second.size) {
    refuse(fmt::format("{} is {}, and {} is {}", a.name, text_of(first.size), b.name,
                       text_of(second.size)));
  }
  if (const char* property = differing_property(first, second)) {
    refuse(fmt::format("{} has the {} {}, and {} has {}", a.name, property,
                       property_text(first, property), b.name, property_text(second, property)),
           {"give both the same grid, or resample one"});
  }
}

void Checks::same_channels(const Named& a, const Named& b) const {
  if (a.view.channels() == b.view.channels()) return;
  refuse(fmt::format("{} has {}, and {} has {}", a.name, counted(a.view.channels(), "channel"),
                     b.name, b.view.channels()));
}

void Checks::same_dimensions(const Named& a, const Named& b) const {
  if (a.view.grid().dimensions() == b.view.grid().dimensions()) return;
  refuse(fmt::format("{} is {}D, and {} is {}D", a.name, a.view.grid().dimensions(), b.name,
                     b.view.grid().dimensions()));
}

void Checks::apart(const Named& out, const Named& in) const {
  if (!overlap(out.view, in.view)) return;
  refuse(fmt::format("{} overlaps {}", out.name, in.name), {"give it memory of its own"});
}

void Checks::apart_or_same(const Named& out, const Named& in) const {
  if (out.view.data() == in.view.data() && out.view.size() == in.view.size()) return;
  if (!overlap(out.view, in.view)) return;
  refuse(fmt::format("{} overlaps {} in part", out.name, in.name),
         {"give it the very same memory, or memory of its own"});
}

void Checks::finite(const char* name, double value) const {
  if (!std::isfinite(value)) refuse(fmt::format("{} is {}, and must be finite", name, value));
}

void Checks::positive(const char* name, double value) const {
  finite(name, value);
  if (value <= 0) refuse(fmt::format("{} is {:g}, and must be positive", name, value));
}

void Checks::at_least(const char* name, double value, double least) const {
  finite(name, value);
  if (value < least)
    refuse(fmt::format("{} is {:g}, and must be {:g} or more", name, value, least));
}

void Checks::between(const char* name, double value, double least, double most) const {
  if (value >= least && value <= most) return;
  refuse(fmt::format("{} is {:g}, and must be from {:g} to {:g}", name, value, least, most));
}

void Checks::weight(const char* name, double value) const {
  at_least(name, value, 0);
  if (value == 0 || (value > 1e-37 && value < 1e37)) return;
  refuse(fmt::format("{} is {:g}, which is beyond the range of a float", name, value));
}

void Checks::enumerator(const char* name, int value, int last) const {
  if (value < 0 || value > last) refuse(fmt::format("{} is not a kind of {}", value, name));
}

}  // namespace fdtdk::image::detail
