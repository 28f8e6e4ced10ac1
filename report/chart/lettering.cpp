#include "report/chart/lettering.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "util/text.hpp"
#include "util/unicode.hpp"

namespace tunedb::chart {
namespace {

// The advance of each character of DejaVu Sans from the space to the tilde, in hundredths of its size.
constexpr std::array<uint8_t, 95> advances{
    32, 40, 46, 84, 64, 95, 78, 27, 39,  39, 50, 84, 32, 36, 32, 34, 64, 64, 64, 64, 64, 64, 64, 64,
    64, 64, 34, 34, 84, 84, 84, 53, 100, 68, 69, 70, 77, 63, 58, 77, 75, 30, 30, 66, 56, 86, 75, 79,
    60, 79, 69, 63, 61, 73, 68, 99, 68,  61, 68, 39, 34, 39, 84, 50, 50, 61, 63, 55, 63, 62, 35, 63,
    63, 28, 28, 58, 28, 97, 63, 61, 63,  63, 41, 52, 39, 63, 59, 82, 59, 59, 52, 64, 34, 64, 84};

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

// The bytes of the longest start that fits; at least one character.
size_t fitting_bytes(std::string_view text, Font font, double width) {
  size_t end = 0;
  for (; end < text.size(); ++end) {
    width -= width_of(text.substr(end, 1), font);
    if (width < 0 && end > 0 && !continues_character(text[end])) break;
  }
  return end;
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string line = one_line(text, 600);
  std::string valid;
  for (std::string_view rest = line; !rest.empty();) {
    const Character character = first_character(rest);
    // XML also forbids U+FFFE and U+FFFF.
    const bool is_allowed = character.code >= 0 && (character.code | 1) != 0xffff;
    valid += is_allowed ? rest.substr(0, character.bytes) : "\uFFFD";
    rest.remove_prefix(character.bytes);
  }
  return valid;
}

double width_of(std::string_view text, Font font) {
  double hundredths = 0;
  for (const char byte : text) {
    const bool is_listed = byte >= ' ' && byte <= '~';
    hundredths += is_listed ? advances.at(byte - ' ') : continues_character(byte) ? 0 : 100;
  }
  // Hinting makes letters a little wider than their outlines.
  return hundredths / 100 * font.size * (font.is_bold ? 1.17 : 1.03);
}

std::string shortened(std::string_view text, Font font, double width) {
  if (width_of(text, font) <= width) return printable(text);
  const double half = (width - width_of("…", font)) / 2;
  size_t tail = text.size();
  for (double room = half; tail > 0 && (room -= width_of(text.substr(tail - 1, 1), font)) > 0;) --tail;
  while (tail < text.size() && continues_character(text[tail])) ++tail;
  return printable(text.substr(0, fitting_bytes(text, font, half))) + "…" + printable(text.substr(tail));
}

std::vector<std::string> wrapped(std::string_view text, Font font, double width) {
  const std::string whole = printable(text);
  std::vector<std::string> lines;
  for (std::string_view rest = trim(whole); !rest.empty();) {
    size_t end = fitting_bytes(rest, font, width);
    if (end < rest.size()) end = std::min(end, rest.rfind(' ', end));
    lines.emplace_back(rest.substr(0, end));
    rest = trim(rest.substr(end));
  }
  return lines;
}

}  // namespace tunedb::chart
