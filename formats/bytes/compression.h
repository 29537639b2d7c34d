#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "record/buffer.h"

namespace headrace {

enum class Compression : std::uint8_t { None, Gzip, Zstd };

// By its first `kSignatureBytes`, whatever the source is called.
constexpr std::size_t kSignatureBytes = 4;
Compression compression_of(std::string_view head);
std::string_view name_of(Compression compression);
// Such as ".gz", or nothing.
std::string_view extension_of(Compression compression);

// Appends `bytes` as one whole member. Members one after another are a valid file.
void compress(Compression compression, std::string_view bytes, Buffer& out);

// Reads any number of members, and checks each one's trailer.
class Decompressor {
 public:
  static std::unique_ptr<Decompressor> make(Compression compression);
  virtual ~Decompressor() = default;

  // Moves the starts of `in` and `out` past what it used. It stops when `out` is full, all of `in`
  // is decompressed, or it finds damage.
  void run(std::string_view& in, std::span<char>& out);
  bool is_between_members() const { return between_members_; }
  // What is wrong with the data, or nothing.
  std::string_view damage() const { return damage_; }

 protected:
  // True at the end of a member.
  virtual bool step(std::string_view& in, std::span<char>& out) = 0;
  std::string_view damage_;

 private:
  bool between_members_ = true;
};

}  // namespace headrace
