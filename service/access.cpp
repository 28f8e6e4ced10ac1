#include "service/access.hpp"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "service/answer.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

constexpr size_t longest_token = 1024;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::array<unsigned char, SHA256_DIGEST_LENGTH> sha256(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(bytes_of(text), text.size(), hash.data());
  return hash;
}

std::string_view credentials(std::string_view authorization, std::string_view scheme) {
  return lowercase(authorization).starts_with(scheme) ? trim(authorization.substr(scheme.size())) : "";
}

// A browser sends "name:password" in base64.
std::string password_in(std::string_view authorization) {
  const std::string_view encoded = credentials(authorization, "basic ");
  std::string plain(encoded.size() + 1, '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(plain.data()), bytes_of(encoded),
                  static_cast<int>(encoded.size()));
  plain.erase(plain.find_last_not_of('\0') + 1);
  return plain.substr(plain.find(':') + 1);
}

}  // namespace

std::string read_token(const fs::path& file) {
  std::string token(trim(file.empty() ? environment("TUNEDB_TOKEN") : read_text(file, 4 * longest_token)));
  if (token.empty() && !file.empty()) throw Error("{} is empty; write the token into it", file.string());
  // httplib decodes % in headers.
  const auto can_be_sent = [](char c) { return c > ' ' && c < 0x7f && c != '%'; };
  if (token.size() <= longest_token && std::ranges::all_of(token, can_be_sent)) return token;
  throw Error(
      "the token in {} must be one word of at most {} ASCII characters, without %; make one with `openssl "
      "rand -hex 24`",
      file.empty() ? "TUNEDB_TOKEN" : file.string(), longest_token);
}

bool is_loopback(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  return lowercase(host) == "localhost" ||
         (inet_pton(AF_INET, host.c_str(), &four) == 1 && ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, host.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

Access::Access(const std::string& host, std::string token, bool public_read)
    : token_(std::move(token)), is_loopback_(is_loopback(host)), public_read_(public_read) {
  if (is_open_to_read() || !token_.empty()) return;
  throw UsageError(
      "other machines can reach '{}', so reading needs a token; set TUNEDB_TOKEN or --token-file, or let "
      "anyone read with --public-read",
      one_line(host));
}

// Otherwise a web page could point its own name at this machine, and read the answers.
void Access::check_host(const std::string& host_header) const {
  const std::string name = host_header.starts_with('[') ? host_header.substr(1, host_header.find(']') - 1)
                                                        : host_header.substr(0, host_header.find(':'));
  if (is_loopback_ && !is_loopback(name))
    throw Refusal(403, "this service answers only as localhost; use that name, or start it with --host");
}

// Hashes are compared, so that the time tells neither the token nor its length.
bool Access::is_token(std::string_view offered) const {
  return !token_.empty() &&
         CRYPTO_memcmp(sha256(offered).data(), sha256(token_).data(), SHA256_DIGEST_LENGTH) == 0;
}

void Access::check_read(const std::string& authorization) const {
  if (is_open_to_read() || is_token(credentials(authorization, "bearer ")) ||
      is_token(password_in(authorization)))
    return;
  throw Refusal(
      401, "reading needs the service's token; give it as the password, with any name, or as a bearer token");
}

// Not a password: a browser would add that to a request that another site's page makes.
void Access::check_write(const std::string& authorization) const {
  if (!takes_pushes())
    throw Refusal(403, "this service takes no pushes; start it with TUNEDB_TOKEN or --token-file");
  if (!is_token(credentials(authorization, "bearer ")))
    throw Refusal(401,
                  "the token is missing or wrong; give the service's in TUNEDB_TOKEN or with --token-file");
}

}  // namespace tunedb::service
