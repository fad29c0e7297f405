#include "check/scanner.hpp"

#include <map>
#include <utility>

#include "binary/read.hpp"
#include "system/parallel.hpp"

namespace fdtdk::check {
namespace {

/// Runs the deliveries of the oldest unfinished task at once, and keeps those of later ones.
class InOrder {
 public:
  explicit InOrder(system::Progress& progress) : progress_(progress) {}

  void deliver(std::size_t task, Delivery delivery) {
    const std::scoped_lock lock(mutex_);
    waiting_[task].deliveries.push_back(std::move(delivery));
    flush();
  }

  void finish(std::size_t task) {
    const std::scoped_lock lock(mutex_);
    waiting_[task].finished = true;
    flush();
  }

 private:
  struct Task {
    std::vector<Delivery> deliveries;
    bool finished = false;
  };

  void flush() {
    for (auto task = waiting_.find(oldest_); task != waiting_.end();
         task = waiting_.find(++oldest_)) {
      for (const Delivery& delivery : std::exchange(task->second.deliveries, {})) {
        const auto paused = progress_.pause();
        delivery();
      }
      if (!task->second.finished) return;
      waiting_.erase(task);
    }
  }

  system::Progress& progress_;
  std::mutex mutex_;
  std::map<std::size_t, Task> waiting_;
  std::size_t oldest_ = 0;
};

/// A job, or with none, the end of an input.
struct Task {
  const Input* input;
  const scan::Job* job;
};

std::vector<Task> list_tasks(const std::vector<Input>& inputs) {
  std::vector<Task> tasks;
  for (const Input& input : inputs) {
    for (const scan::Job& job : input.jobs) tasks.push_back({&input, &job});
    tasks.push_back({&input, nullptr});
  }
  return tasks;
}

class Scanner {
 public:
  Scanner(const std::vector<Input>& inputs, binary::ReadOptions reading, const Analysis& analysis,
          const system::StartProgress& start_progress)
      : tasks_(list_tasks(inputs)),
        reading_(std::move(reading)),
        analysis_(analysis),
        progress_(start_progress("reading", tasks_.size() - inputs.size())) {}

  void run(unsigned threads) {
    system::for_each_in_parallel(tasks_.size(), threads, [this](std::size_t index) {
      const Task& task = tasks_[index];
      if (task.job != nullptr) {
        scan_job(index, *task.job);
      } else {
        order_.deliver(index, [this, &input = *task.input] { end_input(input); });
      }
      order_.finish(index);
    });
  }

 private:
  void scan_job(std::size_t index, const scan::Job& job) {
    const auto report = [&](Delivery delivery) {
      order_.deliver(index, [this, delivery = std::move(delivery)] {
        reported_ = true;
        delivery();
      });
    };
    scan::Visitor visitor;
    visitor.on_file = [&](const scan::Location& where, const binary::Region& file) {
      progress_->start_file(where.str());
      DeviceCode code = binary::read_device_code(file, reading_);
      if (Delivery delivery = analysis_.analyse(where, file, code)) report(std::move(delivery));
    };
    visitor.on_error = [&](const scan::Location& where, const Finding& finding) {
      report([this, where, finding] { analysis_.on_unreadable(where, finding); });
    };
    visitor.on_image = [&](const scan::Location& root, const std::vector<std::string>& variables) {
      if (analysis_.on_image)
        report([this, root, variables] { analysis_.on_image(root, variables); });
    };
    scan::walk(job, visitor);
    progress_->finish_job();
  }

  void end_input(const Input& input) {
    analysis_.on_end(input.path, std::exchange(reported_, false));
  }

  std::vector<Task> tasks_;
  binary::ReadOptions reading_;
  const Analysis& analysis_;
  std::unique_ptr<system::Progress> progress_;
  InOrder order_{*progress_};
  bool reported_ = false;
};

}  // namespace

std::vector<Input> list_inputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  inputs.reserve(paths.size());
  for (const std::string& path : paths) inputs.push_back({path, scan::list_jobs(path)});
  return inputs;
}

void scan_inputs(const compat::Tables& tables, const std::vector<Input>& inputs,
                 const ScanOptions& options, const Analysis& analysis) {
  binary::ReadOptions reading;
  reading.runtime_markers = tables.runtime_markers;
  if (options.deep) reading.verified_bytes = UINT64_MAX;
  Scanner(inputs, reading, analysis, options.start_progress)
      .run(system::thread_count(options.jobs));
}

}  // namespace fdtdk::check
