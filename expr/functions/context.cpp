#include <fmt/format.h>
#include <sys/random.h>

#include <array>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "expr/call.h"
#include "expr/host.h"
#include "expr/normal_path.h"
#include "record/text.h"

// Facts about the pipeline and its host, which are settled when it loads, and random ids.
namespace headrace::expr {
namespace {

constexpr Text kUndefined = "UNDEFINED";
constexpr std::size_t kUuidBytes = 16;

// The kernel's randomness, so that ids cannot be guessed. One call serves many.
unsigned char* random_uuid_bytes() {
  thread_local std::array<unsigned char, 256 * kUuidBytes> pool;
  thread_local std::size_t left = 0;
  while (left < kUuidBytes) {
    const ssize_t got = ::getrandom(pool.data(), pool.size(), 0);
    if (got < 0 && errno != EINTR) return nullptr;
    left = got < 0 ? 0 : static_cast<std::size_t>(got);
  }
  left -= kUuidBytes;
  return &pool[left];
}

Value uuid(Evaluation& evaluation) {
  constexpr Text kHex = "0123456789abcdef";
  unsigned char* bytes = random_uuid_bytes();
  if (bytes == nullptr) return evaluation.fail("the system gives no random numbers");
  bytes[6] = (bytes[6] & 0x0F) | 0x40;  // Version 4,
  bytes[8] = (bytes[8] & 0x3F) | 0x80;  // in the layout of RFC 9562.
  char* const start = evaluation.batch.memory.arena.allocate<char>(2 * kUuidBytes + 4);
  char* out = start;
  for (std::size_t at = 0; at < kUuidBytes; ++at) {
    if (at == 4 || at == 6 || at == 8 || at == 10) *out++ = '-';
    *out++ = kHex[bytes[at] >> 4];
    *out++ = kHex[bytes[at] & 15];
  }
  return Value::text({start, out});
}

Term fact(Builder& builder, const Call& call, Text text) {
  return builder.constant(Value::text(text.empty() ? kUndefined : Text(text::make_valid(text))),
                          call.range);
}

template <std::string PipelineFacts::* kFact>
Term pipeline_fact(Builder& builder, const Call& call) {
  return fact(builder, call, builder.scope().pipeline.*kFact);
}

template <std::string (*kFind)()>
Term host_fact(Builder& builder, const Call& call) {
  return fact(builder, call, kFind());
}

Term start_time(Builder& builder, const Call& call) {
  const std::int64_t time = builder.scope().pipeline.start_time;
  return builder.constant(time == 0 ? Value() : Value::datetime(time), call.range);
}

Term resources_folder(Builder& builder, const Call& call) {
  return fact(builder, call, normal_path(builder.scope().folder).string());
}

Term parameter(Builder& builder, const Call& call) {
  const std::string name(builder.known(call.arguments[0], to_text));
  std::vector<std::string> names;
  for (const auto& [known, value] : builder.scope().parameters) {
    if (known != name) {
      names.push_back(known);
      continue;
    }
    const Text text = builder.known(builder.constant(value, call.range), to_text);
    return builder.constant(Value::text(text::make_valid(text)), call.range);
  }
  const std::string hint = text::suggest(name, names);
  refuse(call.arguments[0].range, fmt::format("the pipeline has no parameter '{}'", name),
         hint.empty() ? "Declare it under `parameters`." : hint);
}

Text undefined(Evaluation&) { return kUndefined; }

}  // namespace

std::span<const Function> context_functions() {
  constexpr Text kNoJob = "UNDEFINED, because Headrace has no jobs.";
  static const Function functions[] = {
      {"uuid:uuid()", "A new random UUID.", uuid, Needs::Run},
      {"uuid()", "The same as uuid:uuid().", uuid, Needs::Run},
      {"pipeline:id()", "The name of the pipeline's file, without its extension.",
       pipeline_fact<&PipelineFacts::id>},
      {"pipeline:name()", "The same as pipeline:id().", pipeline_fact<&PipelineFacts::id>},
      {"pipeline:title()", "The pipeline's title, or its id if it has none.",
       pipeline_fact<&PipelineFacts::title>},
      {"pipeline:version()", "A hash of the pipeline's parameters, stages and error destination.",
       pipeline_fact<&PipelineFacts::version>},
      {"pipeline:user()", "The account that Headrace runs under.", host_fact<user_name>},
      {"pipeline:startTime()", "When the pipeline was loaded for this run.", start_time},
      {"job:id()", kNoJob, undefined},
      {"job:name()", kNoJob, undefined},
      {"job:user()", kNoJob, undefined},
      {"job:startTime()", "Null, because Headrace has no jobs.",
       +[](Evaluation&) { return Value(); }},
      {"runtime:conf(name)", "The pipeline's parameter of that name, as text.", parameter},
      {"runtime:availableProcessors()", "How many processor cores the host has.",
       +[](Evaluation&) { return std::int64_t{std::thread::hardware_concurrency()}; }},
      {"runtime:resourcesDirPath()",
       "The folder of the pipeline's file, where runtime:loadResource looks.", resources_folder},
      {"sdc:hostname()", "The host's name.", host_fact<host_name>},
      {"sdc:id()", "The host's name, because an installation has no other id.",
       host_fact<host_name>},
      {"jvm:maxMemoryMB()", "The host's memory in MiB, because there is no Java heap.",
       +[](Evaluation&) { return memory_mebibytes(); }},
  };
  return functions;
}

}  // namespace headrace::expr
