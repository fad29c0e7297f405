#include "check/drivers.hpp"

#include <fmt/format.h>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "base/text.hpp"
#include "binary/nvidia_files.hpp"
#include "compat/container_requirements.hpp"
#include "machine/library_search.hpp"
#include "system/files.hpp"

namespace fdtdk::check {
namespace {

using compat::Answer;
using compat::Verdict;

// A whole driver has the same note, but has NVML too.
std::optional<std::pair<std::string, compat::CompatLibraries>> find_compat_libraries(
    const compat::Tables& tables, const std::string& library_path) {
  for (const std::string& folder : machine::expand_search_path(library_path, ".")) {
    const std::string path = folder + "/libcuda.so.1";
    if (!system::is_file(path)) continue;
    if (system::is_file(folder + "/libnvidia-ml.so.1")) break;
    const auto libraries = read_compat_libraries(tables, system::name_of(system::real_path(path)),
                                                 binary::Region(binary::open_file(path)));
    if (libraries) return std::pair(path, *libraries);
    break;
  }
  return std::nullopt;
}

Finding compat_libraries_serve(const compat::Target& lifted) {
  return {cause::forward_compatibility,
          Severity::info,
          fmt::format("the forward-compatibility libraries of driver {} bring CUDA {}",
                      lifted.driver->version.text, lifted.driver->cuda.str()),
          {}};
}

bool is_lifted(const compat::CompatOutcome& outcome, const compat::Target& before) {
  return before.driver && before.driver->version < outcome.target.driver->version;
}

// As the container runtime reads its switches.
bool is_switched_on(const std::optional<std::string>& value) {
  return value == "1" || to_lower(value.value_or("")) == "true";
}

void check_requirements(const compat::Tables& tables, Survey& survey, const ContainerImage& image,
                        const compat::Environment& job) {
  std::map<std::string, std::string> variables;
  for (const std::string& setting : image.variables) {
    const std::size_t equals = setting.find('=');
    if (equals != std::string::npos)
      variables[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  const char* const disable = "NVIDIA_DISABLE_REQUIRE";
  if (is_switched_on(job(disable).value_or(variables[disable]))) return;
  const std::size_t file = survey.add(image.root);
  for (const auto& [name, own_value] : variables) {
    if (!starts_with(name, "NVIDIA_REQUIRE_") || starts_with(name, "NVIDIA_REQUIRE_JETPACK"))
      continue;
    const std::string value = job(name).value_or(own_value);
    const std::string first(split(value, ' ')[0]);
    for (std::size_t i = 0; i < survey.apart.targets.size(); ++i) {
      const compat::Target& target = survey.apart.targets[i];
      const Answer answer = target.sm == 0 ? Answer::yes : meets_requirement(tables, target, value);
      if (answer == Answer::yes) continue;
      const bool fails = answer == Answer::no;
      Finding finding{cause::container_requirement,
                      fails ? Severity::error : Severity::warning,
                      fmt::format("the container runtime {} this image: its {} asks for {}{}",
                                  fails ? "refuses to start" : "may refuse to start", name, first,
                                  first == value ? "" : ", or one of some other GPUs and drivers"),
                      {"start it with NVIDIA_DISABLE_REQUIRE=1, if it passes with --env "
                       "NVIDIA_DISABLE_REQUIRE=1"}};
      if (target.driver)
        finding.fixes.insert(finding.fixes.begin(),
                             "use an image for CUDA " + target.driver->cuda.str() + " or older");
      survey.add_problem(file, i,
                         assessment_of(fails ? Verdict::fails : Verdict::unknown, finding));
    }
  }
}

std::vector<compat::Target> lift_in_image(const compat::Tables& tables, Survey& survey,
                                          std::size_t libcuda) {
  std::vector<compat::Target> targets = survey.apart.targets;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const compat::CompatOutcome outcome =
        put_compat_libraries_first(tables, targets[i], *survey.facts[libcuda].compat_libraries);
    if (outcome.loads.findings.empty() && is_lifted(outcome, targets[i])) {
      targets[i] = outcome.target;
      survey.add_problem(
          libcuda, i, assessment_of(Verdict::no_device_code, compat_libraries_serve(targets[i])));
    } else if (outcome.loads.cuda_error == cuda_error::compat_not_supported) {
      survey.add_problem(
          libcuda, i,
          assessment_of(
              Verdict::no_device_code,
              {cause::driver_mismatch,
               Severity::warning,
               outcome.loads.findings[0].message +
                   "; a container runtime that puts them first all the same gives error 804",
               {"remove the package cuda-compat from the image"}}));
    }
  }
  return targets;
}

}  // namespace

std::optional<compat::CompatLibraries> read_compat_libraries(const compat::Tables& tables,
                                                             const std::string& name,
                                                             const binary::Region& file) {
  constexpr std::string_view stem = "libcuda.so";
  if (!starts_with(name, stem) || file.peek(0, 4) != binary::elf_magic) return std::nullopt;
  const bool has_version = split(name, '.').size() > 3;
  return compat::describe_compat_libraries(
      tables, has_version ? DriverVersion::parse(name.substr(stem.size() + 1)) : std::nullopt,
      binary::read_forward_compatibility_note(binary::ElfFile(file)));
}

std::optional<FileReport> use_compat_libraries(const compat::Tables& tables,
                                               std::vector<compat::Target>& targets,
                                               const std::string& library_path) {
  const auto found = find_compat_libraries(tables, library_path);
  FileReport report{{found ? found->first : "libcuda.so.1", {}},
                    std::vector<compat::Assessment>(targets.size())};
  bool says_something = false;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const auto libraries =
        found ? found->second
              : compat::describe_compat_libraries(tables, targets[i].compat_driver, "");
    if (!libraries) continue;
    compat::CompatOutcome outcome = put_compat_libraries_first(tables, targets[i], *libraries);
    if (outcome.loads.findings.empty() && is_lifted(outcome, targets[i]))
      outcome.loads.findings = {compat_libraries_serve(outcome.target)};
    says_something = says_something || !outcome.loads.findings.empty();
    targets[i] = std::move(outcome.target);
    report.on_target[i] = std::move(outcome.loads);
  }
  return says_something ? std::optional(report) : std::nullopt;
}

ImageTargets start_containers(const compat::Tables& tables, Survey& survey,
                              const std::vector<ContainerImage>& images,
                              const compat::Environment& job) {
  for (const ContainerImage& image : images) check_requirements(tables, survey, image, job);
  ImageTargets lifted;
  for (std::size_t file = 0; file < survey.facts.size(); ++file) {
    const scan::Location& where = survey.apart.files[file].where;
    const bool is_in_place =
        starts_with(where.path(), "usr/local/cuda") && contains(where.path(), "/compat/");
    if (survey.facts[file].compat_libraries && where.in_container && !where.members.empty() &&
        is_in_place) {
      lifted[where.archive()] = lift_in_image(tables, survey, file);
    }
  }
  for (std::size_t file = 0; file < survey.facts.size(); ++file) {
    FileReport& report = survey.apart.files[file];
    const auto judge_again = std::exchange(survey.facts[file].judge_again, {});
    const auto targets = lifted.find(report.where.archive());
    if (!judge_again || targets == lifted.end()) continue;
    for (std::size_t i = 0; i < report.on_target.size(); ++i) {
      if (!report.on_target[i].runs()) report.on_target[i] = judge_again(targets->second[i]);
    }
  }
  return lifted;
}

void check_driver_imports(const compat::Tables& tables, Survey& survey, const TargetOf& target_of) {
  for (std::size_t file = 0; file < survey.facts.size(); ++file) {
    const auto& object = survey.facts[file].object;
    if (!object || !object->newest_driver_import) continue;
    const auto& [cuda, symbol] = *object->newest_driver_import;
    for (std::size_t i = 0; i < survey.apart.targets.size(); ++i) {
      const compat::Target& target = target_of(file, i);
      if (!target.driver || !target.driver->cuda_at_most || cuda <= *target.driver->cuda_at_most)
        continue;
      compat::Assessment result = assessment_of(
          Verdict::fails,
          {cause::driver_too_old,
           Severity::error,
           fmt::format("undefined symbol: {}, which libcuda has from CUDA {} on, and this driver "
                       "is CUDA {}",
                       symbol, cuda.str(), target.driver->cuda.str()),
           {"use a build made with CUDA " + target.driver->cuda.str() + " or older"}});
      if (const compat::Release* release = tables.release(cuda)) {
        result.oldest_driver = release->driver.on(target.os);
        result.findings[0].fixes.push_back("use driver " + result.oldest_driver->text +
                                           " or later");
      }
      // As part of the file's own result, so that a package gets the same advice for it.
      combine(survey.apart.files[file].on_target[i], result);
      if (!survey.facts[file].if_fixed.empty()) combine(survey.facts[file].if_fixed[i], result);
    }
  }
}

}  // namespace fdtdk::check
