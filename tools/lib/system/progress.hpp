#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace fdtdk::system {

/// Follows long work, from any thread. This base class shows nothing.
class Progress {
 public:
  virtual ~Progress() = default;

  virtual void start_file(const std::string& /*name*/) {}
  virtual void finish_job() {}
  /// Others may print while the result lives.
  virtual std::unique_lock<std::mutex> pause() { return {}; }
};

/// `activity` is a word such as "reading".
using StartProgress =
    std::function<std::unique_ptr<Progress>(const char* activity, std::size_t jobs)>;

inline std::unique_ptr<Progress> no_progress(const char* /*activity*/, std::size_t /*jobs*/) {
  return std::make_unique<Progress>();
}

}  // namespace fdtdk::system
