// Denoises, registers and warps PNG pictures and NIfTI volumes. jobs.hpp lists the library's calls.

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>

#include "jobs.hpp"
#include "sheet.hpp"

namespace imaging {
namespace {

constexpr const char* usage =
    R"(usage: imaging                      runs three jobs on a picture that it draws
       imaging denoise IMAGE [--strength 0.1]
       imaging register MOVING FIXED [--match-brightness | --same-brightness]
       imaging warp IMAGE DISPLACEMENT [--nearest | --linear] [--fill 0]
       imaging deform PICTURE X,Y:X,Y... [--mask MASK]

An image is a PNG picture or a 2D or 3D NIfTI file. Each command also draws a before-and-after picture.

  denoise        by default as strongly as the noise that it sees
  register       warps MOVING onto FIXED, and saves the displacement. It matches their brightness
                 and contrast, unless --same-brightness says that equal things have equal values
  warp           applies a displacement, ours or ITK's, to an image. A NIfTI file of labels takes
                 the nearest voxel, and other images are interpolated linearly. --fill is the value
                 outside a NIfTI file's field of view
  deform         drags pixels, from:to, and bends the shape as little as it can. The shape is what
                 is not transparent, or the side of MASK, dark or bright, that the first pixel is on
  -o FOLDER      where the results go; here by default
  --cpu, --gpu   the device; a GPU by default, if there is one)";

struct WrongUsage : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

struct Request {
  std::string command;
  std::vector<std::string> words;
  std::map<std::string, std::string> options;

  bool has(const std::string& option) const { return options.count(option) != 0; }
  void allow_one_of(const std::string& first, const std::string& second) const {
    if (has(first) && has(second))
      throw WrongUsage("give " + first + " or " + second + ", not both");
  }
};

/// File names must not steer the terminal.
std::string printable(std::string text) {
  for (char& c : text) c = std::iscntrl(static_cast<unsigned char>(c)) != 0 && c != '\n' ? '?' : c;
  return text;
}

Request parse(const std::vector<std::string>& arguments) {
  Request request;
  bool only_words = false;
  for (auto next = arguments.begin(); next != arguments.end(); ++next) {
    const std::string& word = *next;
    const std::string name = word.substr(0, word.find('='));
    if (only_words || word.size() < 2 || word[0] != '-') {
      request.words.push_back(word);
    } else if (word == "--") {
      only_words = true;
    } else if (name == "-o" || name == "--strength" || name == "--mask" || name == "--fill") {
      if (name == word && ++next == arguments.end()) throw WrongUsage(word + " needs a value");
      request.options[name] = name == word ? *next : word.substr(name.size() + 1);
    } else {
      request.options[word] = "";
    }
  }
  if (!request.words.empty()) {
    request.command = request.words.front();
    request.words.erase(request.words.begin());
  }
  return request;
}

fi::Context open_device(const Request& request) {
  request.allow_one_of("--cpu", "--gpu");
  const fdtdk::Device device = request.has("--cpu")   ? fdtdk::Device::cpu()
                               : request.has("--gpu") ? fdtdk::Device::gpu()
                                                      : fdtdk::Device::best();
  std::printf("Device: %s\n", device.description().c_str());
  return fi::Context(device);
}

/// A file to write, which is known before the work starts to be none of the inputs.
class Result {
 public:
  Result(const Request& request, const std::string& suffix) {
    namespace fs = std::filesystem;
    const fs::path folder = request.has("-o") ? request.options.at("-o") : "";
    fs::path name = fs::path(request.words.empty() ? "imaging" : request.words[0]).filename();
    if (name.extension() == ".gz" || name.extension() == ".GZ") name = name.stem();
    path_ = folder / (name.stem().string() + suffix);
    std::vector<std::string> inputs = request.words;
    if (request.has("--mask")) inputs.push_back(request.options.at("--mask"));
    std::error_code error;
    for (const std::string& input : inputs) {
      if (!fs::equivalent(input, path_, error)) continue;
      throw std::runtime_error(path_ +
                               " is an input, and a result would replace it: give -o FOLDER");
    }
    error.clear();
    if (!folder.empty()) fs::create_directories(folder, error);
    if (error) throw std::runtime_error("cannot make " + folder.string() + ": " + error.message());
    if (::access((folder / ".").c_str(), W_OK) != 0) {
      throw std::runtime_error("cannot write " + path_ + ": give -o FOLDER, with one of your own");
    }
  }

  void write(const Picture& picture, bool is_field = false) const {
    save(path_, picture, is_field);
    std::printf("Wrote %s\n", printable(path_).c_str());
  }

 private:
  std::string path_;
};

/// A result in the input's format, and its before-and-after picture.
struct Results {
  Results(const Request& request, const std::string& suffix, const Picture& input)
      : image(request, suffix + (input.nifti != nullptr ? ".nii.gz" : ".png")),
        comparison(request, suffix + "-before-after.png") {}

  void write(const Picture& before, const Picture& after) const {
    image.write(after);
    comparison.write(sheet({{before, after}}));
  }

  Result image, comparison;
};

void require_same_kind(const Request& request, const Picture& first, const Picture& second) {
  if (first.grid.dimensions() == second.grid.dimensions()) return;
  throw std::runtime_error("one of " + request.words[0] + " and " + request.words[1] +
                           " is a volume, and the other is not");
}

void run_demo(const Request& request) {
  const Result result(request, ".png");
  fi::Context context = open_device(request);
  result.write(demo(context));
}

double parse_strength(const std::string& text) {
  char* end = nullptr;
  const double strength = std::strtod(text.c_str(), &end);
  if (*end == '\0' && strength > 0 && strength <= 100) return strength;
  throw WrongUsage("--strength is '" + text +
                   "', and must be a number such as 0.1, above 0 and up to 100");
}

void run_denoise(const Request& request) {
  const Picture picture = load_picture(request.words[0]);
  std::optional<double> strength;
  if (request.has("--strength")) strength = parse_strength(request.options.at("--strength"));
  const Results results(request, "-denoised", picture);
  fi::Context context = open_device(request);
  results.write(picture, denoised(context, picture, strength));
}

fi::Interpolation interpolation_for(const Request& request, const Picture& picture) {
  if (request.has("--nearest")) return fi::Interpolation::nearest;
  if (request.has("--linear") || picture.voxels == nullptr ||
      !picture.voxels->are_labels(picture.grid)) {
    return fi::Interpolation::linear;
  }
  std::puts("The image holds labels, so each voxel takes the nearest one.");
  return fi::Interpolation::nearest;
}

void run_register(const Request& request) {
  request.allow_one_of("--match-brightness", "--same-brightness");
  const Picture moving = load_picture(request.words[0]);
  const Picture fixed = load_picture(request.words[1]);
  require_same_kind(request, moving, fixed);
  if ((moving.nifti == nullptr) != (fixed.nifti == nullptr))
    throw std::runtime_error("register takes two PNG files or two NIfTI files");
  const Results results(request, "-registered", moving);
  const Result field_file(request,
                          fixed.nifti != nullptr ? "-displacement.nii.gz" : "-displacement.flo");
  fi::Context context = open_device(request);
  const Picture to = grey(patched(fixed));
  const Picture from = grey(patched(moving));
  Picture field = registered(context, from, to, !request.has("--same-brightness"));
  field.nifti = fixed.nifti;
  const Picture moved = warped(context, moving, field, interpolation_for(request, moving));
  const Picture moved_grey = warped(context, from, field, fi::Interpolation::linear);
  results.image.write(moved);
  field_file.write(field, true);
  results.comparison.write(sheet({{moving, moved, overlay(from, to), overlay(moved_grey, to)}}));
}

double parse_fill(const Request& request, const Picture& picture) {
  if (!request.has("--fill")) return 0;
  if (picture.nifti == nullptr) throw WrongUsage("--fill is for NIfTI files");
  const std::string& text = request.options.at("--fill");
  char* end = nullptr;
  const double fill = std::strtod(text.c_str(), &end);
  if (!text.empty() && *end == '\0') return fill;
  throw WrongUsage("--fill is '" + text + "', and must be a number such as -1024, or nan");
}

void run_warp(const Request& request) {
  request.allow_one_of("--nearest", "--linear");
  const Picture picture = load_picture(request.words[0]);
  const Picture field = load_field(request.words[1]);
  require_same_kind(request, picture, field);
  if (picture.nifti != nullptr && field.nifti == nullptr)
    throw std::runtime_error("a NIfTI image needs a NIfTI displacement, which has a geometry");
  const double fill = parse_fill(request, picture);
  const Results results(request, "-warped", picture);
  fi::Context context = open_device(request);
  results.write(picture,
                warped(context, picture, field, interpolation_for(request, picture), fill));
}

fi::Handle parse_handle(const std::string& word, const fi::Grid& grid) {
  int x = 0, y = 0, to_x = 0, to_y = 0, used = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the widths bound them
  std::sscanf(word.c_str(), "%9d,%9d:%9d,%9d%n", &x, &y, &to_x, &to_y, &used);
  if (used == 0 || word[used] != '\0')
    throw WrongUsage("'" + word + "' is no drag, such as 30,132:59,44");
  if (x < 0 || y < 0 || x >= grid.size[0] || y >= grid.size[1]) {
    throw std::runtime_error("the drag " + word + " starts outside the picture");
  }
  return {{x, y}, {1.0 * to_x, 1.0 * to_y}};
}

Picture shape_of(const Request& request, const Picture& picture,
                 const std::vector<fi::Handle>& drags) {
  const auto under = [&](const Picture& mask, const fi::Handle& drag) {
    return mask.values[drag.sample[1] * mask.grid.size[0] + drag.sample[0]];
  };
  Picture mask = visible_part(picture);
  if (request.has("--mask")) {
    mask = grey(load_picture(request.options.at("--mask")));
    if (mask.grid.size != picture.grid.size)
      throw std::runtime_error("the mask has another size than the picture");
    const auto [low, high] = std::minmax_element(mask.values.begin(), mask.values.end());
    const float middle = (*low + *high) / 2;
    const bool is_bright = under(mask, drags[0]) > middle;
    for (float& value : mask.values) value = (value > middle) == is_bright ? 1 : 0;
  }
  for (std::size_t i = 0; i < drags.size(); ++i) {
    if (under(mask, drags[i]) > 0) continue;
    throw std::runtime_error("the drag " + request.words[i + 1] + " starts outside the shape");
  }
  return mask;
}

void run_deform(const Request& request) {
  const Picture picture = load_picture(request.words[0]);
  if (picture.nifti != nullptr) throw std::runtime_error("deform takes a PNG picture");
  std::vector<fi::Handle> drags;
  for (std::size_t i = 1; i < request.words.size(); ++i) {
    drags.push_back(parse_handle(request.words[i], picture.grid));
  }
  const Picture mask = shape_of(request, picture, drags);
  const Results results(request, "-deformed", picture);
  fi::Context context = open_device(request);
  results.write(picture, deformed(context, picture, mask, drags));
}

struct Command {
  std::string name;
  std::set<std::string> options;
  std::string words;
  std::size_t least_words, most_words;
  void (*run)(const Request&);
};

void run(const Request& request) {
  const Command commands[] = {
      {"", {}, "nothing", 0, 0, run_demo},
      {"denoise", {"--strength"}, "one image", 1, 1, run_denoise},
      {"register",
       {"--match-brightness", "--same-brightness"},
       "a moving and a fixed image",
       2,
       2,
       run_register},
      {"warp", {"--nearest", "--linear", "--fill"}, "an image and a displacement", 2, 2, run_warp},
      {"deform", {"--mask"}, "a picture and its drags", 2, SIZE_MAX, run_deform}};
  const Command* command =
      std::find_if(std::begin(commands), std::end(commands),
                   [&](const Command& c) { return c.name == request.command; });
  if (command == std::end(commands)) throw WrongUsage("unknown command '" + request.command + "'");
  for (const auto& [option, value] : request.options) {
    if (command->options.count(option) != 0 || option == "-o" || option == "--cpu" ||
        option == "--gpu")
      continue;
    throw WrongUsage("unknown option '" + option + "'");
  }
  if (request.words.size() < command->least_words || request.words.size() > command->most_words) {
    throw WrongUsage(command->name + " takes " + command->words);
  }
  command->run(request);
}

}  // namespace
}  // namespace imaging

int main(int argc, char** argv) try {
  const imaging::Request request = imaging::parse({argv + 1, argv + argc});
  if (request.has("-h") || request.has("--help")) {
    std::puts(imaging::usage);
  } else {
    imaging::run(request);
  }
  return 0;
} catch (const imaging::WrongUsage& error) {
  std::fprintf(stderr, "imaging: %s\n%s\n", imaging::printable(error.what()).c_str(),
               imaging::usage);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "imaging: %s\n", imaging::printable(error.what()).c_str());
  return 1;
}
