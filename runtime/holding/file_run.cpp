#include "runtime/holding/file_run.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <random>

#include "runtime/files/early_sync.h"

namespace headrace {
namespace {

constexpr std::size_t kBlockBytes = 64 << 10;
constexpr std::size_t kBytesPerWrite = 512 << 10;

struct BlockHeader {
  std::uint64_t length;
  std::uint64_t checksum;
};

std::uint64_t checksum_of(std::string_view block) {
  return XXH3_64bits(block.data(), block.size());
}

}  // namespace

FileRun::Writer::Writer(FileSystem& files, const std::filesystem::path& folder) : files_(files) {
  std::random_device random;
  files.ensure_folder(folder, Access::OwnerOnly);
  file_ =
      files.create(folder / fmt::format("{:08x}{:08x}.run", random(), random()), Access::OwnerOnly);
}

void FileRun::Writer::add(const Entry& entry) {
  if (!writer_) writer_.emplace(block_);
  writer_->add(entry);
  if (block_.size() >= kBlockBytes) end_block();
  if (unwritten_.size() >= kBytesPerWrite) flush();
}

void FileRun::Writer::end_block() {
  if (!writer_) return;
  const BlockHeader header{block_.size(), checksum_of(block_.view())};
  unwritten_.append({reinterpret_cast<const char*>(&header), sizeof header});
  unwritten_.append(block_.view());
  block_.truncate(0);
  writer_.reset();
}

void FileRun::Writer::flush() {
  files_.write(file_, length_, unwritten_.view());
  length_ += unwritten_.size();
  unwritten_.truncate(0);
}

std::unique_ptr<FileRun> FileRun::Writer::finish(int level) {
  end_block();
  flush();
  auto run = std::make_unique<FileRun>(file_.path.parent_path(),
                                       Json{{"name", file_.path.filename().native()},
                                            {"length", length_},
                                            {"level", level},
                                            {"block", 0},
                                            {"taken", 0}});
  // Only the descriptor that wrote is sure to hear of a failed write-back.
  run->unsynced_ = std::move(file_);
  return run;
}

FileRun::FileRun(const std::filesystem::path& folder, const Json& position)
    : file_{{}, folder / position.at("name").get<std::string>()},
      length_(position.at("length")),
      level_(position.at("level")),
      block_end_(position.at("block")) {
  if (!exists(file_.path)) fail("gone");
  if (file_size(file_.path) < length_) fail("cut short");
  file_.descriptor = Descriptor::open(file_.path, O_RDONLY);
  const std::uint64_t taken = position.at("taken");
  for (std::uint64_t entry = 0; entry <= taken; ++entry) FileRun::pop();
}

FileRun::~FileRun() {
  if (unsynced_.descriptor) finish_early_sync(file_.path);
}

void FileRun::pop() {
  while (!reader_.next(front_)) {
    is_done_ = block_end_ >= length_;
    if (is_done_) return;
    load_block();
  }
  ++taken_;
}

void FileRun::load_block() {
  BlockHeader header{};
  block_start_ = block_end_;
  std::memcpy(&header, read(block_start_, sizeof header).data(), sizeof header);
  if (header.length > length_ - block_start_) fail("damaged");
  const std::string_view block = read(block_start_ + sizeof header, header.length);
  if (checksum_of(block) != header.checksum) fail("damaged");
  block_end_ += sizeof header + header.length;
  reader_ = BlockReader(block);
  taken_ = 0;
}

std::string_view FileRun::read(std::uint64_t offset, std::size_t size) {
  char* data = block_.reserve(size);
  const ssize_t got = ::pread(file_.descriptor.get(), data, size, static_cast<off_t>(offset));
  if (got < 0) throw_errno("read", file_.path);
  if (static_cast<std::size_t>(got) < size) fail("cut short");
  return {data, size};
}

void FileRun::fail(std::string_view fault) const {
  throw DamagedState(fmt::format("{} held records, and is {}", file_.path.native(), fault));
}

Json FileRun::position() const {
  return {{"name", file_.path.filename().native()},
          {"length", length_},
          {"level", level_},
          {"block", block_start_},
          {"taken", taken_ - 1}};
}

bool FileRun::sync(FileSystem& files) {
  if (!unsynced_.descriptor) return false;
  files.sync(std::exchange(unsynced_, {}));
  return true;
}

}  // namespace headrace
