#include "db/sample_codec.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "model/samples.hpp"
#include "util/error.hpp"

namespace tunedb {
namespace {

[[noreturn]] void refuse(const char* cause) { throw Error("{}", cause); }

// The stream is a carry-less range code, header included.
class RangeDecoder {
public:
  explicit RangeDecoder(std::string_view bytes) : next_(bytes.begin()), end_(bytes.end()) {
    for (int i = 0; i < 4; ++i) shift_in();
  }

  // Divides the range into 2^bits parts, and tells which holds the code.
  uint32_t locate(unsigned bits) {
    range_ >>= bits;
    if (range_ == 0 || (code_ - low_) / range_ >> bits != 0) refuse("they are damaged");
    return (code_ - low_) / range_;
  }

  void narrow(uint32_t first_part, uint32_t parts) {
    low_ += range_ * first_part;
    range_ *= parts;
    while ((low_ ^ (low_ + range_)) >> 24 == 0) {
      shift_in();
      range_ <<= 8;
    }
    if (range_ >> 16 == 0) {
      shift_in();
      shift_in();
      range_ = -low_;
    }
  }

  uint32_t plain(unsigned bits) {
    if (bits <= 16) return short_plain(bits);
    const uint32_t lower = short_plain(16);
    return lower + (short_plain(bits - 16) << 16);
  }

  bool at_end() const { return next_ == end_; }

private:
  uint32_t short_plain(unsigned bits) {
    const uint32_t value = locate(bits);
    narrow(value, 1);
    return value;
  }

  void shift_in() {
    if (at_end()) refuse("they are cut short or damaged");
    code_ = code_ << 8 | static_cast<unsigned char>(*next_++);
    low_ <<= 8;
  }

  std::string_view::const_iterator next_;
  std::string_view::const_iterator end_;
  uint32_t low_ = 0;
  uint32_t range_ = UINT32_MAX;
  uint32_t code_ = 0;
};

// A symbol tells the sign and bit length of the step from the last value. Their odds adapt at growing
// intervals.
class SymbolModel {
public:
  static constexpr uint32_t no_step = 32;

  SymbolModel() {
    for (uint32_t i = 0; i < symbols; ++i) counts_[i] = total / symbols + (i < total % symbols ? 1 : 0);
    starts_[symbols] = total;
    adapt();
  }

  uint32_t read(RangeDecoder& decoder) {
    const uint32_t part = decoder.locate(16);
    uint32_t symbol = no_step;
    if (part - starts_[no_step] >= starts_[no_step + 1] - starts_[no_step]) {
      symbol = part < starts_[no_step] ? 0 : no_step + 1;
      for (uint32_t stride = 16; stride > 0; stride /= 2)
        symbol += starts_[symbol + stride] <= part ? stride : 0;
    }
    decoder.narrow(starts_[symbol], starts_[symbol + 1] - starts_[symbol]);
    if (until_change_ == 0) adapt();
    --until_change_;
    counts_[symbol] += increment_;
    return symbol;
  }

private:
  static constexpr uint32_t symbols = 65;
  static constexpr uint32_t total = 1 << 16;

  void adapt() {
    if (with_larger_increment_ > 0) {
      until_change_ = std::exchange(with_larger_increment_, 0);
      ++increment_;
      return;
    }
    interval_ = std::min(2 * interval_, 1024U);
    uint32_t start = 0;
    uint32_t spare = total;
    for (uint32_t i = 0; i < symbols; ++i) {
      starts_[i] = start;
      start += counts_[i];
      counts_[i] = counts_[i] >> 1 | 1;
      spare -= counts_[i];
    }
    increment_ = spare / interval_;
    with_larger_increment_ = spare % interval_;
    until_change_ = interval_ - with_larger_increment_;
  }

  std::array<uint32_t, symbols> counts_{};
  std::array<uint32_t, symbols + 1> starts_{};
  uint32_t interval_ = symbols >> 4 | 2;
  uint32_t increment_ = 0;
  uint32_t until_change_ = 0;
  uint32_t with_larger_increment_ = 0;
};

// Floats are coded as integers of the same order.
constexpr uint32_t reflect(uint32_t bits) { return bits ^ (-(bits >> 31) >> 1); }
constexpr uint32_t ordinal_of(float value) { return reflect(~std::bit_cast<uint32_t>(value)); }
constexpr float value_of(uint32_t ordinal) { return std::bit_cast<float>(~reflect(ordinal)); }

size_t read_header(RangeDecoder& decoder) {
  for (const uint32_t letter : {U'f', U'p', U'z', U'\0'}) {
    if (decoder.plain(8) != letter) refuse("they are not in fpzip's format");
  }
  if (decoder.plain(16) != 0x0110 || decoder.plain(8) != 1)
    refuse("they are from an unknown version of fpzip");
  if (decoder.plain(1) != 0 || decoder.plain(7) % 32 != 0) refuse("they are not lossless float32");
  const size_t count = decoder.plain(32);
  for (int dimension = 0; dimension < 3; ++dimension) {
    if (decoder.plain(32) != 1) refuse("they are not one-dimensional");
  }
  if (count > most_samples) throw Error("they claim to be {}, over the limit of {}", count, most_samples);
  return count;
}

}  // namespace

std::vector<float> decode_fpzip(std::string_view stream) {
  RangeDecoder decoder(stream);
  std::vector<float> values(read_header(decoder));
  SymbolModel model;
  uint32_t ordinal = ordinal_of(0);
  for (float& value : values) {
    if (ordinal == ordinal_of(-0.0F)) ordinal = ordinal_of(0);
    const uint32_t symbol = model.read(decoder);
    if (symbol != SymbolModel::no_step) {
      const bool up = symbol > SymbolModel::no_step;
      const uint32_t bits = up ? symbol - SymbolModel::no_step - 1 : SymbolModel::no_step - 1 - symbol;
      const uint32_t step = (1U << bits) + decoder.plain(bits);
      ordinal += up ? step : -step;
    }
    value = value_of(ordinal);
  }
  if (!decoder.at_end()) refuse("they are damaged, or followed by other bytes");
  return values;
}

}  // namespace tunedb
