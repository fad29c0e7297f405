#pragma once

// The programs that look for libdevice, each in its own way.

#include <fdtdk/error.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libdevice/files.hpp"

namespace fdtdk::libdevice {

/// A search that ends where the consumer's does, which may be at a place without a valid file.
class Trail {
 public:
  /// Notes a place that the consumer passes over.
  void pass(Attempt attempt) {
    if (!ended_) attempts_.push_back(std::move(attempt));
  }
  /// Notes a place at which it stops, for better or worse.
  void stop(Attempt attempt) {
    pass(std::move(attempt));
    ended_ = true;
  }
  /// Stops if the place has a file at all, since no consumer looks inside before it chooses.
  void visit(Attempt attempt) {
    const bool has_file = !attempt.file.empty();
    pass(std::move(attempt));
    ended_ = ended_ || has_file;
  }

  const std::vector<Attempt>& attempts() const { return attempts_; }
  bool has_ended() const { return ended_; }

 private:
  std::vector<Attempt> attempts_;
  bool ended_ = false;
};

class Consumer {
 public:
  virtual ~Consumer() = default;

  /// "clang 14 (/usr/bin/clang++)"
  virtual std::string name() const = 0;

  /// Its search in this environment. Unless `root` is empty, its own setting points there.
  virtual Trail search(const std::string& root) const = 0;

  /// The flag or shell command that makes it take a valid file. Absent if nothing would.
  virtual std::optional<std::string> setting_for(const std::string& file) const = 0;

  /// How to install a libdevice that it finds.
  virtual std::string how_to_install(Version release) const = 0;

  /// The version of a clang. The other consumers bundle their LLVM, and do not tell.
  virtual std::optional<Version> clang_version() const { return std::nullopt; }
};

/// `sm` is 0 for any GPU.
std::unique_ptr<Consumer> make_nvcc(const compat::Tables& tables, int sm);
std::unique_ptr<Consumer> make_terra(const compat::Tables& tables, int sm);
/// `version` stands in for that of the clang on PATH.
std::unique_ptr<Consumer> make_clang(const compat::Tables& tables, int sm,
                                     std::optional<Version> version);
std::unique_ptr<Consumer> make_xla();
std::unique_ptr<Consumer> make_numba(const compat::Tables& tables);
std::unique_ptr<Consumer> make_triton(const compat::Tables& tables);

}  // namespace fdtdk::libdevice
