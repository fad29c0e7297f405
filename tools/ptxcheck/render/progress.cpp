#include "render/progress.hpp"

#include <fmt/format.h>

#include <chrono>
#include <condition_variable>
#include <thread>

#include "base/text.hpp"
#include "render/terminal.hpp"

namespace fdtdk::cli {
namespace {

class ProgressLine : public system::Progress {
 public:
  ProgressLine(const char* activity, std::size_t jobs);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() override;

  void start_file(const std::string& name) override;
  void finish_job() override;
  std::unique_lock<std::mutex> pause() final;

 private:
  void show_until_done();
  void clear();

  const char* activity_;
  std::size_t jobs_;
  std::size_t jobs_done_ = 0;
  std::size_t files_ = 0;
  std::string current_;
  bool shown_ = false;
  bool done_ = false;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::thread ticker_;
};

ProgressLine::ProgressLine(const char* activity, std::size_t jobs)
    : activity_(activity), jobs_(jobs) {
  if (is_terminal(stderr)) ticker_ = std::thread([this] { show_until_done(); });
}

ProgressLine::~ProgressLine() {
  {
    const auto lock = pause();
    done_ = true;
  }
  finished_.notify_one();
  if (ticker_.joinable()) ticker_.join();
}

void ProgressLine::start_file(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  ++files_;
  current_ = name;
}

void ProgressLine::finish_job() {
  const std::scoped_lock lock(mutex_);
  ++jobs_done_;
}

std::unique_lock<std::mutex> ProgressLine::pause() {
  std::unique_lock lock(mutex_);
  clear();
  return lock;
}

void ProgressLine::clear() {
  if (shown_) std::fputs("\r\033[K", stderr);
  shown_ = false;
}

void ProgressLine::show_until_done() {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  for (auto wait = 500ms; !finished_.wait_for(lock, wait, [this] { return done_; }); wait = 100ms) {
    const std::string count =
        files_ > jobs_ ? counted(files_, "file") : fmt::format("{}/{}", jobs_done_, jobs_);
    std::fflush(stdout);
    std::fprintf(stderr, "\r\033[K%s %s: %s", activity_, count.c_str(),
                 keep_end(printable(current_), 50).c_str());
    shown_ = true;
  }
}

}  // namespace

std::unique_ptr<system::Progress> start_progress_line(const char* activity, std::size_t jobs) {
  return std::make_unique<ProgressLine>(activity, jobs);
}

}  // namespace fdtdk::cli
