#include "formats/csv/csv_scan.h"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/csv_scan.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kBlock = 64;
using Bits = std::uint64_t;  // One for each byte of a block.

// For each byte, the numbers of its set bits.
alignas(32) constexpr auto kBitPositions = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::uint32_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

struct Classes {
  Bits delimiters = 0;
  Bits line_ends = 0;
  Bits quotes = 0;
  Bits json_escapes = 0;
};

HWY_INLINE Classes classify(const std::uint8_t* block, std::uint8_t delimiter) {
  const hn::CappedTag<std::uint8_t, kBlock> d;
  Classes classes;
  HWY_UNROLL(4)
  for (std::size_t at = 0; at < kBlock; at += hn::Lanes(d)) {
    const auto v = hn::LoadU(d, block + at);
    const auto collect = [&](auto mask, Bits& into) HWY_ATTR {
      Bits bits = 0;
      hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
      into |= bits << at;
    };
    collect(hn::Eq(v, hn::Set(d, delimiter)), classes.delimiters);
    collect(hn::Or(hn::Eq(v, hn::Set(d, '\n')), hn::Eq(v, hn::Set(d, '\r'))), classes.line_ends);
    collect(hn::Eq(v, hn::Set(d, '"')), classes.quotes);
    collect(hn::Or(hn::Eq(v, hn::Set(d, '\\')), hn::Eq(v, hn::Min(v, hn::Set(d, 0x1F)))),
            classes.json_escapes);
  }
  return classes;
}

// Sets the bits from each odd-numbered one up to, but not including, the next.
HWY_INLINE Bits between_pairs(Bits bits) {
  HWY_UNROLL(6)
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

HWY_INLINE Bits lowest(Bits bits) { return bits & (~bits + 1); }

HWY_INLINE std::uint32_t* append_sparse(Bits bits, std::uint32_t base, std::uint32_t* out) {
  std::uint32_t* const end = out + hwy::PopCount(bits);
  // The first is written even if there is none, which saves a branch that cannot be predicted.
  do {
    *out++ =
        base + static_cast<std::uint32_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits | Bits{1} << 63));
    bits &= bits - 1;
  } while (bits != 0);
  return end;
}

// Takes the same time however many there are. It writes up to eight past the last.
HWY_INLINE std::uint32_t* append_dense(Bits bits, std::uint32_t base, std::uint32_t* out) {
  const hn::CappedTag<std::uint32_t, 8> d;
  auto start = hn::Set(d, base);
  HWY_UNROLL(8)
  for (int part = 0; part < 8; ++part, bits >>= 8) {
    const std::uint32_t* positions = kBitPositions[bits & 0xFF].data();
    for (std::size_t lane = 0; lane < 8; lane += hn::Lanes(d)) {
      hn::StoreU(hn::Add(start, hn::LoadU(d, positions + lane)), d, out + lane);
    }
    out += hwy::PopCount(bits & 0xFF);
    start = hn::Add(start, hn::Set(d, 8));
  }
  return out;
}

// The last set bit of all blocks. Which block has it cannot be predicted, so there is no branch.
class LastBit {
 public:
  HWY_INLINE void offer(Bits bits, std::size_t base) {
    const Bits is_kept = Bits{0} - (bits == 0 ? 1 : 0);
    bits_ = (bits_ & is_kept) | bits;
    base_ = (base_ & is_kept) | (base & ~is_kept);
  }
  std::size_t after() const { return base_ + std::bit_width(bits_); }

 private:
  Bits bits_ = 0;
  std::size_t base_ = 0;
};

std::size_t after_last(const Positions& positions) {
  return positions.end == positions.begin() ? 0 : positions.end[-1] + 1;
}

template <bool kIndexed>
CsvScan scan_blocks(std::string_view text, char delimiter, CsvIndex* index) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  CsvScan scan;
  // What the last byte of the previous block was.
  Bits was_inside = 0;  // All ones or all zeros.
  Bits was_separator = 1;
  Bits was_closer = 0;
  LastBit last_line_end;
  LastBit last_separator;
  // Copies, which unlike the index's own can stay in registers.
  std::uint32_t* separators_end = kIndexed ? index->separators.end : nullptr;
  std::uint32_t* line_ends_end = kIndexed ? index->line_ends.end : nullptr;

  for (std::size_t base = 0; base < text.size() && scan.stop == CsvScan::AtEnd; base += kBlock) {
    const Classes found = classify(bytes + base, static_cast<std::uint8_t>(delimiter));
    const std::size_t left = text.size() - base;
    Bits valid = left >= kBlock ? ~Bits{0} : (Bits{1} << left) - 1;
    const Bits breaks = found.delimiters | found.line_ends;
    Bits separators = breaks;
    Bits specials = found.json_escapes & ~breaks;

    if (Bits quotes = found.quotes & valid; (quotes | was_inside | was_closer) != 0) {
      Bits inside = 0;
      Bits after_closer = 0;
      while (true) {
        inside = between_pairs(quotes) ^ was_inside;
        after_closer = (quotes & ~inside) << 1 | was_closer;
        const Bits strays = quotes & inside & ~(breaks << 1 | was_separator | after_closer);
        if (strays == 0) break;
        quotes ^= lowest(strays);  // It is plain text, which changes the pairing after it.
      }
      was_closer = (quotes & ~inside) >> 63;
      was_inside = (inside >> 63) != 0 ? ~Bits{0} : 0;
      separators &= ~inside;
      specials |= (breaks & inside) | (found.quotes & (~quotes | after_closer));
      if (const Bits faults = after_closer & ~(breaks | quotes) & valid; faults != 0) {
        scan.stop = CsvScan::TextAfterQuote;
        valid = lowest(faults) - 1;
      }
      if constexpr (kIndexed) index->has_quotes = true;
    }

    was_separator = breaks >> 63;
    separators &= valid;
    const Bits line_ends = separators & found.line_ends;
    if constexpr (!kIndexed) {
      last_line_end.offer(line_ends, base);
      last_separator.offer(separators, base);
    } else {
      const auto at = static_cast<std::uint32_t>(base);
      separators_end = append_dense(separators, at, separators_end);
      line_ends_end = append_sparse(line_ends, at, line_ends_end);
      if ((specials & valid) != 0) {
        index->specials.end = append_sparse(specials & valid, at, index->specials.end);
      }
    }
  }
  if constexpr (kIndexed) {
    index->separators.end = separators_end;
    index->line_ends.end = line_ends_end;
    scan.rows_end = after_last(index->line_ends);
    scan.field_start = after_last(index->separators);
  } else {
    scan.rows_end = last_line_end.after();
    scan.field_start = last_separator.after();
  }
  if (scan.stop == CsvScan::AtEnd && was_inside != 0) scan.stop = CsvScan::InsideQuotes;
  return scan;
}

}  // namespace

CsvScan scan_csv_with(std::string_view text, char delimiter, CsvIndex* index) {
  return index != nullptr ? scan_blocks<true>(text, delimiter, index)
                          : scan_blocks<false>(text, delimiter, index);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(scan_csv_with);

void Positions::reset(std::size_t most) {
  constexpr std::size_t kSlack = 16;
  if (capacity_ < most + kSlack) {
    capacity_ = most + kSlack;
    items_ = std::make_unique_for_overwrite<std::uint32_t[]>(capacity_);
  }
  end = begin();
}

void CsvIndex::reset(std::size_t text_bytes) {
  for (Positions* positions : {&separators, &line_ends, &specials}) positions->reset(text_bytes);
  has_quotes = false;
}

CsvScan scan_csv(std::string_view text, char delimiter, CsvIndex* index) {
  if (index != nullptr) index->reset(text.size());
  return HWY_DYNAMIC_DISPATCH(scan_csv_with)(text, delimiter, index);
}

}  // namespace headrace
#endif
