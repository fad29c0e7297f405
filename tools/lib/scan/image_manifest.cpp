#include "scan/image_manifest.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/causes.hpp"
#include "base/text.hpp"

namespace fdtdk::scan {
namespace {

using nlohmann::json;

constexpr std::uint64_t largest_manifest = 4 << 20;  // as registries allow
constexpr int deepest_index = 8;

json parse(const std::optional<binary::Region>& file) {
  if (!file || file->size() > largest_manifest) return json::value_t::discarded;
  return json::parse(file->peek(0, largest_manifest), nullptr, false);
}

const json& member(const json& object, const char* key) {
  static const json absent;
  const auto value = object.find(key);
  return value == object.end() ? absent : *value;
}

std::string text(const json& value) {
  return value.is_string() ? value.get<std::string>() : "";
}

std::string blob_path(const json& descriptor) {
  std::string digest = text(member(descriptor, "digest"));
  std::replace(digest.begin(), digest.end(), ':', '/');
  return "blobs/" + digest;
}

std::vector<std::string> environment_of(const json& config) {
  std::vector<std::string> settings;
  for (const json& setting : member(member(config, "config"), "Env"))
    settings.push_back(text(setting));
  return settings;
}

// Many other things have a manifest.json, so one that does not fit is no error.
std::vector<ContainerImage> read_docker_manifest(const BlobLookup& blob) {
  const json manifest = parse(blob("manifest.json"));
  std::vector<ContainerImage> images;
  if (!manifest.is_array()) return images;
  for (const json& entry : manifest) {
    const json& layers = member(entry, "Layers");
    if (!layers.is_array()) return {};
    const json& tags = member(entry, "RepoTags");
    ContainerImage& image = images.emplace_back();
    image.name = text(tags.is_array() && !tags.empty() ? tags[0] : member(entry, "Config"));
    image.environment = environment_of(parse(blob(text(member(entry, "Config")))));
    for (const json& layer : layers) image.layers.push_back(text(layer));
  }
  return images;
}

class OciReader {
 public:
  explicit OciReader(const BlobLookup& blob) : blob_(blob) {}

  std::vector<ContainerImage> read() {
    read_document("index.json", "", 0);
    if (images_.empty())
      fail(cause::unreadable, "OCI index.json: none of its images is in the layout");
    return std::move(images_);
  }

 private:
  void read_document(const std::string& path, const std::string& name, int depth) {
    const json document = parse(blob_(path));
    if (!document.is_object())
      fail(cause::unreadable, "OCI manifest " + path + ": it is not a JSON object");
    if (depth > deepest_index)
      fail(cause::limit_exceeded, "OCI index " + path + ": it nests too deep");
    for (const json& entry : member(document, "manifests")) {
      // An index lists every platform, and a saved image holds only some.
      const std::string next = blob_path(entry);
      if (seen_.insert(next).second && blob_(next))
        read_document(next, name_of(entry, name), depth + 1);
    }
    ContainerImage image{name.empty() ? path : name,
                         {},
                         environment_of(parse(blob_(blob_path(member(document, "config")))))};
    for (const json& layer : member(document, "layers")) {
      const std::string type = text(member(layer, "mediaType"));
      const bool is_attestation = contains(type, "json");
      if (!is_attestation) image.layers.push_back(blob_path(layer));
    }
    if (!image.layers.empty()) images_.push_back(std::move(image));
  }

  static std::string name_of(const json& entry, const std::string& outer) {
    const std::string tag =
        text(member(member(entry, "annotations"), "org.opencontainers.image.ref.name"));
    const std::string processor = text(member(member(entry, "platform"), "architecture"));
    return std::string(trim((tag.empty() ? outer : tag) + " " + processor));
  }

  const BlobLookup& blob_;
  std::set<std::string> seen_;
  std::vector<ContainerImage> images_;
};

}  // namespace

std::vector<ContainerImage> read_image_manifests(const BlobLookup& blob) {
  auto images = read_docker_manifest(blob);
  if (images.empty() && blob("oci-layout")) return OciReader(blob).read();
  return images;
}

bool may_belong_to_image(const std::string& path) {
  const auto parts = split(path, '/');
  if (parts[0] == "blobs") return parts.size() == 3;
  return (parts.size() == 1 && ends_with(path, ".json")) || path == "oci-layout" ||
         (parts.size() <= 2 && (contains(parts.back(), ".tar") || ends_with(path, ".tgz")));
}

}  // namespace fdtdk::scan
