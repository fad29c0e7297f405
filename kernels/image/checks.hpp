#pragma once

#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>
#include <initializer_list>
#include <string>
#include <vector>

namespace fdtdk::image::detail {

/// Throws `invalid-argument`.
[[noreturn]] void refuse(std::string message, std::vector<std::string> fixes = {});

/// "640x480" or "64x64x30".
std::string text_of(const Size& size);

/// Of the axes that the grid has.
/// Of the axes that have more than one sample.
double finest_spacing(const Grid& grid);
/// In 2D it is an area.
double cell_volume(const Grid& grid);

/// Whether the samples of two grids lie in the same places, but for a file's rounding.
bool is_same_grid(const Grid& a, const Grid& b);

/// An argument, with its name for messages: "the mask".
struct Named {
  const char* name;
  ConstImageView view;
};

/// The checks of one call. Each throws an Error that names the operation and what is wrong, and
/// allocates nothing otherwise. A view has checked its own grid and size.
class Checks {
 public:
  /// The arguments must be in the memory of the context's device.
  Checks(const Context& context, const char* operation, std::initializer_list<Named> arguments);

  const char* operation() const { return operation_; }
  [[noreturn]] void refuse(const std::string& message, std::vector<std::string> fixes = {}) const;

  void on_device(const char* name, const void* pointer) const;
  void channels(const Named& a, int count) const;
  void scalar(const Named& a) const { channels(a, 1); }
  void field(const Named& a) const;
  void same_grid(const Named& a, const Named& b) const;
  void same_channels(const Named& a, const Named& b) const;
  void same_dimensions(const Named& a, const Named& b) const;
  void apart(const Named& out, const Named& in) const;
  void apart_or_same(const Named& out, const Named& in) const;

  void finite(const char* name, double value) const;
  void positive(const char* name, double value) const;
  void at_least(const char* name, double value, double least) const;
  void between(const char* name, double value, double least, double most) const;
  /// 0, or a positive number that stays one as a float.
  void weight(const char* name, double value) const;

  template <class Enum>
  void one_of(const char* name, Enum value, Enum last) const {
    enumerator(name, static_cast<int>(value), static_cast<int>(last));
  }

 private:
  void enumerator(const char* name, int value, int last) const;

  const Device& device_;
  const char* operation_;
};

}  // namespace fdtdk::image::detail
