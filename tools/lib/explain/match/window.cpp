#include "explain/match/window.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "explain/match/line_prefix.hpp"

namespace fdtdk::explain {
namespace {

constexpr std::size_t longest_pending = 1024;
constexpr std::size_t lines_in_view = 4;
constexpr std::size_t shown_before = 100;
constexpr std::size_t shown_width = 260;

bool is_special(char c) {
  return static_cast<unsigned char>(c) < ' ';
}

std::size_t character_start(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

std::string shortened(std::string_view line, std::size_t focus) {
  if (line.size() <= shown_width) return std::string(trim(line));
  const std::size_t begin = character_start(line, focus - std::min(focus, shown_before));
  const std::size_t end = character_start(line, std::min(line.size(), begin + shown_width));
  return (begin > 0 ? "..." : "") + std::string(trim(line.substr(begin, end - begin))) +
         (end < line.size() ? "..." : "");
}

}  // namespace

void Window::append(std::string_view chunk) {
  if (!chunk.empty()) mid_line_ = chunk.back() != '\n';
  while (!chunk.empty()) {
    std::size_t size = 1;
    if (is_special(chunk[0])) {
      take_special(chunk[0]);
    } else if (escape_ != Escape::none) {
      continue_escape(chunk[0]);
    } else {
      const std::size_t room = std::min(chunk.size(), longest_pending - pending_.size());
      const char* run = chunk.data();
      while (size < room && !is_special(run[size])) ++size;
      pending_.append(run, size);
      if (pending_.size() == longest_pending) flush();
    }
    chunk.remove_prefix(size);
  }
}

void Window::take_special(char c) {
  escape_ = c == '\033' ? Escape::begun : Escape::none;
  if (c == '\n' || c == '\r') end_line();
  if (c == '\n') ++number_;
  if (c == '\t') pending_ += ' ';
  if (pending_.size() == longest_pending) flush();
}

// A string, such as the link in GCC's messages, ends at the next control character.
void Window::continue_escape(char c) {
  if (escape_ == Escape::begun) {
    if (c == '[') {
      escape_ = Escape::control_sequence;
    } else if (c == ']') {
      escape_ = Escape::string;
    } else if (c >= '0') {
      escape_ = Escape::none;
    }
  } else if (escape_ == Escape::control_sequence && c >= '@') {
    escape_ = Escape::none;
  }
}

void Window::flush() {
  const std::string_view part = started_ ? pending_ : without_prefixes(pending_);
  if (!started_ && !part.empty()) {
    starts_.push_back({text_.size(), number_});
    started_ = true;
  }
  text_ += part;
  pending_.clear();
}

void Window::end_line() {
  flush();
  if (started_) {
    while (!text_.empty() && text_.back() == ' ') text_.pop_back();
    text_ += '\n';
  }
  started_ = false;
}

void Window::finish() {
  end_line();
}

void Window::forget(std::size_t size) {
  text_.erase(0, size);
  const auto kept = std::partition_point(starts_.begin(), starts_.end(),
                                         [&](const Start& start) { return start.offset <= size; });
  if (kept != starts_.begin()) starts_.erase(starts_.begin(), kept - 1);
  for (Start& start : starts_) start.offset -= std::min(start.offset, size);
}

std::vector<Line> Window::lines_at(std::size_t begin, std::size_t end) const {
  auto start = std::partition_point(starts_.begin(), starts_.end(),
                                    [&](const Start& each) { return each.offset <= begin; });
  std::vector<Line> lines;
  for (--start; start != starts_.end() && start->offset < end; ++start) {
    const std::string_view rest = text().substr(start->offset);
    if (lines.size() == lines_in_view) lines.pop_back();
    lines.push_back({start->number, shortened(rest.substr(0, rest.find('\n')),
                                              begin - std::min(begin, start->offset))});
  }
  return lines;
}

}  // namespace fdtdk::explain
