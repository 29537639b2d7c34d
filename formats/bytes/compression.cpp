#include "formats/bytes/compression.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace headrace {
namespace {

// ISA-L only reads its input, but does not declare it const.
std::uint8_t* as_input(std::string_view bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
}

class Gunzip final : public Decompressor {
 public:
  Gunzip() {
    isal_inflate_init(&state_);
    start_member();
  }

 private:
  void start_member() {
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&header_);
    in_header_ = true;
  }

  bool step(std::string_view& in, std::span<char>& out) override {
    state_.next_in = as_input(in);
    state_.avail_in = in.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = out.size();
    // Apart, since `isal_inflate` forgets a header that it has seen only part of.
    int status = ISAL_DECOMP_OK;
    if (in_header_) status = isal_read_gzip_header(&state_, &header_);
    in_header_ &= status != ISAL_DECOMP_OK;
    if (!in_header_) status = isal_inflate(&state_);
    // After damage at the very end, the count may have gone below zero.
    in.remove_prefix(in.size() - (state_.avail_in > in.size() ? 0 : state_.avail_in));
    out = out.last(state_.avail_out);
    if (status < 0) {
      damage_ = status == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong"
                : in_header_                      ? "a member has no valid header"
                                                  : "it cannot be decompressed";
    }
    if (status < 0 || state_.block_state != ISAL_BLOCK_FINISH) return false;
    start_member();
    return true;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

class Unzstd final : public Decompressor {
  bool step(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    if (ZSTD_isError(result) != 0) damage_ = ZSTD_getErrorName(result);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
      damage_ = "its window is larger than 128 MiB; pack it without `--long`";
    return result == 0;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

void gzip(std::string_view bytes, Buffer& out) {
  thread_local std::vector<std::uint8_t> tables(ISAL_DEF_LVL2_DEFAULT);
  thread_local const auto stream = std::make_unique<isal_zstream>();
  const std::size_t room = bytes.size() + bytes.size() / 1024 + 1024;
  isal_deflate_stateless_init(stream.get());
  stream->level = 2;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->next_in = as_input(bytes);
  stream->avail_in = bytes.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(out.reserve(room));
  stream->avail_out = room;
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::runtime_error("gzip failed");
  out.advance_to(reinterpret_cast<char*>(stream->next_out));
}

void zstd(std::string_view bytes, Buffer& out) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t room = ZSTD_compressBound(bytes.size());
  char* const start = out.reserve(room);
  const std::size_t size = ZSTD_compress2(context.get(), start, room, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  out.advance_to(start + size);
}

}  // namespace

Compression compression_of(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) return Compression::Gzip;
  // Some programs put a skippable frame first.
  const bool is_skippable = head.size() >= 4 && head[0] >> 4 == 5 && head.substr(1, 3) == "*M\x18";
  return is_skippable || head.starts_with("\x28\xB5\x2F\xFD") ? Compression::Zstd
                                                              : Compression::None;
}

std::string_view name_of(Compression compression) {
  return compression == Compression::Gzip   ? "gzip"
         : compression == Compression::Zstd ? "zstd"
                                            : "none";
}

std::string_view extension_of(Compression compression) {
  return compression == Compression::Gzip ? ".gz" : compression == Compression::Zstd ? ".zst" : "";
}

void compress(Compression compression, std::string_view bytes, Buffer& out) {
  if (compression == Compression::Gzip) return gzip(bytes, out);
  if (compression == Compression::Zstd) return zstd(bytes, out);
  out.append(bytes);
}

std::unique_ptr<Decompressor> Decompressor::make(Compression compression) {
  if (compression == Compression::Gzip) return std::make_unique<Gunzip>();
  return std::make_unique<Unzstd>();
}

void Decompressor::run(std::string_view& in, std::span<char>& out) {
  while (damage_.empty() && !out.empty()) {
    if (between_members_) {
      // Tapes and block devices pad with zeros.
      in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
      if (in.empty()) return;
    }
    const std::size_t before = in.size() + out.size();
    between_members_ = step(in, out);
    if (!between_members_ && in.size() + out.size() == before) return;
  }
}

}  // namespace headrace
