#include "fix/output/record.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <vector>

#include "base/text.hpp"
#include "check/packages.hpp"

namespace fdtdk::fix {
namespace {

// As PEP 376 has it: URL-safe base64 of the SHA-256, without padding.
std::string record_hash(const binary::Region& bytes) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  const auto require = [](bool succeeded) {
    if (!succeeded) throw std::runtime_error("OpenSSL cannot compute SHA-256");
  };
  require(context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1);
  bytes.for_each_chunk([&](std::string_view chunk) {
    require(EVP_DigestUpdate(context.get(), chunk.data(), chunk.size()) == 1);
  });
  unsigned char digest[SHA256_DIGEST_LENGTH];
  require(EVP_DigestFinal_ex(context.get(), digest, nullptr) == 1);

  unsigned char encoded[2 * sizeof digest];
  std::string text(encoded, encoded + EVP_EncodeBlock(encoded, digest, sizeof digest));
  std::replace(text.begin(), text.end(), '+', '-');
  std::replace(text.begin(), text.end(), '/', '_');
  return text.substr(0, text.find('='));
}

std::string update_line(std::string_view line, const ChangedFile& changed) {
  const std::string_view before_size = line.substr(0, line.rfind(','));
  const std::string_view path = before_size.substr(0, before_size.rfind(','));
  const auto bytes =
      path.size() < before_size.size() ? changed(check::path_in_record(line)) : std::nullopt;
  if (!bytes) return std::string(line);
  return std::string(path) + ",sha256=" + record_hash(*bytes) + "," +
         std::to_string(bytes->size()) + (ends_with(line, "\r") ? "\r" : "");
}

}  // namespace

bool is_record(std::string_view path) {
  return ends_with(path, ".dist-info/RECORD");
}

std::string update_record(std::string_view record, const ChangedFile& changed) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(record, '\n'))
    lines.push_back(update_line(line, changed));
  return join(lines, "\n");
}

}  // namespace fdtdk::fix
