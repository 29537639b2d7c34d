#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "expr/secrets.h"
#include "formats/byte_scan.h"
#include "formats/messages.h"
#include "runtime/http/bearer.h"
#include "runtime/json.h"
#include "runtime/log.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/format_settings.h"
#include "stages/origins/http/receiver.h"

namespace headrace::http {
namespace {

std::string token_setting(Settings& settings) {
  std::string token = settings.text(
      {.key = "token",
       .help =
           "What senders give as `Authorization: Bearer TOKEN`. Best set as `${env:get('NAME')}`.",
       .kind = "secret"});
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("-._~+/=").contains(c);
  };
  if (settings.sound() &&
      (token.size() < kShortestToken || !std::ranges::all_of(token, is_allowed))) {
    settings.problem(
        "token",
        fmt::format("the token is at least {} letters, digits or any of -._~+/=", kShortestToken),
        "`openssl rand -hex 32` makes one.");
  }
  remember_secret(token);
  return token;
}

std::filesystem::path file_setting(Settings& settings, const std::string& key, std::string help) {
  const std::string path = settings.text({.key = key, .help = std::move(help), .fallback = ""});
  return path.empty() ? std::filesystem::path() : settings.path_in(key, path);
}

Endpoint endpoint_setting(Settings& settings) {
  Endpoint endpoint;
  const std::string listen = settings.text({.key = "listen",
                                            .help = "HOST:PORT. With port 0, a free one is logged.",
                                            .fallback = "127.0.0.1:8000"});
  endpoint.token = token_setting(settings);
  endpoint.certificate =
      file_setting(settings, "tls_certificate", "A PEM file with the certificate and its chain.");
  endpoint.key = file_setting(settings, "tls_key", "A PEM file with its private key.");
  const bool allows_plain =
      settings.flag({.key = "allow_plain_http",
                     .help = "Allows an address beyond loopback with no TLS, as behind a proxy.",
                     .fallback = "false",
                     .advanced = true});
  endpoint.max_body_bytes =
      settings.size({.key = "max_body_bytes",
                     .help = "A longer body is refused, also if it is only so once decompressed.",
                     .fallback = "10 MB",
                     .min = 1,
                     .max = 256'000'000});
  if (!settings.sound()) return endpoint;
  try {
    endpoint.address = Address::parse(listen);
  } catch (const std::invalid_argument& error) {
    settings.problem("listen", error.what());
    return endpoint;
  }
  if (endpoint.certificate.empty() != endpoint.key.empty()) {
    settings.problem("tls_certificate", "`tls_certificate` and `tls_key` go together");
  } else if (endpoint.key.empty() && !endpoint.address.is_loopback() && !allows_plain) {
    settings.problem("listen", "beyond loopback, others could read the token and the records",
                     "Give `tls_certificate` and `tls_key`, or set `allow_plain_http: true`.");
  }
  return endpoint;
}

// With its line, unless it is a fault of the whole body, which is the batch's only message.
std::string first_fault_in(const Batch& batch) {
  const Unreadable& fault = batch.unreadable[0];
  if (fault.code == "MESSAGE_UNREADABLE") return fault.message;
  const std::string_view above = batch.input.view().substr(0, batch.spans[fault.source].offset);
  const std::size_t line = 1 + count_byte(above, above.contains('\n') ? '\n' : '\r');
  return fmt::format("line {}: {}", line, fault.message);
}

class Http final : public Origin {
 public:
  static constexpr StageInfo kInfo{
      .type = "http",
      .summary = "Takes posted records until it is stopped, and answers once they are durable.",
      .example = "listen: 127.0.0.1:8000\ntoken: ${env:get('HTTP_TOKEN')}\nformat: json"};

  explicit Http(Settings& settings)
      : endpoint_(endpoint_setting(settings)), reader_(reader_setting(settings, traits.fields)) {
    traits.consumes_input = true;
    traits.delivery = Delivery::AtLeastOnce;
    traits.delivery_reason = "a sender that got no answer posts its records again";
  }

  void check_connection() const override {
    const Listener with_certificate(endpoint_.certificate, endpoint_.key);
  }

  void open(const Opening& opening) override {
    if (opening.environment.restart == Restart::Fresh) {
      throw std::runtime_error(
          "a fresh run would delete the output of earlier posts, which cannot be read again");
    }
    environment_ = &opening.environment;
    name_ = opening.name;
    decoder_ = make_message_decoder(reader_);
    has_waiting_posts_ = false;
  }

  void close() override { receiver_.reset(); }

  Reading read(Chunk& chunk, StateWriter& /*state*/) override {
    if (environment_->preview) return Reading::End;
    // Not in `open`: by now the destinations are open too.
    if (!receiver_) listen();
    Batch& batch = chunk.batch;
    while (batch.input.size() < environment_->chunk_bytes) {
      const std::shared_ptr<Post> post = receiver_->inbox.take();
      if (!post) break;
      Answer answer = try_out(std::exchange(post->body, {}));
      if (answer.status != kOk) {
        log(Level::Warning, name_,
            fmt::format("refused a post from {}: {}", post->sender, answer.content));
        receiver_->inbox.answer(*post, std::move(answer));
        continue;
      }
      add(*post, batch);
      chunk.actions.after_checkpoint.emplace_back(
          [this, post, answer] { receiver_->inbox.answer(*post, answer); });
    }
    if (batch.messages.empty()) return Reading::NothingYet;
    chunk.decoder = decoder_;
    has_waiting_posts_ = true;
    return Reading::Chunk;
  }

  void wait(std::chrono::milliseconds longest) override {
    receiver_->inbox.wait(longest, environment_->stop);
  }

  bool wants_checkpoint() const override { return has_waiting_posts_; }
  void mark_checkpoint(Chunk& /*chunk*/, StateWriter& /*state*/) override {
    has_waiting_posts_ = false;
  }

  std::shared_ptr<const Reader> reader() const override { return reader_; }

 private:
  void listen() {
    receiver_ = std::make_unique<Receiver>(endpoint_);
    log(Level::Info, name_, fmt::format("listening on {}", receiver_->url()));
    if (!environment_->follow) {
      log(Level::Info, name_,
          "without --follow, output files may not appear until the run is stopped");
    }
  }

  // Decodes a body on its own, since a sender can be refused only while the pipeline has none of
  // its records.
  Answer try_out(std::string_view body) {
    trial_.reset();
    add_raw_message(body, {}, *reader_, endpoint_.max_body_bytes, trial_);
    if (trial_.messages[0].fault.starts_with(kSourceTooLong)) return receiver_->too_large();
    decoder_->decode_input(trial_, 0);
    if (trial_.records.empty() && !trial_.unreadable.empty())
      return refusal(kBadRequest, first_fault_in(trial_));
    return {kOk,
            dump({{"records", trial_.records.size()}, {"unreadable", trial_.unreadable.size()}})};
  }

  // The post that was last tried out, whose body is plain text by now.
  void add(const Post& post, Batch& batch) {
    Arena& arena = batch.memory.arena;
    const Attribute* path = with_attribute(nullptr, "path", post.path, arena);
    add_message(trial_.input.view().substr(0, trial_.messages[0].payload.length),
                {.source_name = arena.copy("POST " + post.path),
                 .number = ++posts_,
                 .attributes = with_attribute(path, "sender", post.sender, arena)},
                batch);
  }

  Endpoint endpoint_;
  std::shared_ptr<const Reader> reader_;

  const Environment* environment_ = nullptr;
  std::string name_;
  std::shared_ptr<const Decoder> decoder_;
  std::unique_ptr<Receiver> receiver_;
  Batch trial_;
  std::uint64_t posts_ = 0;
  bool has_waiting_posts_ = false;
};

const Registered<Http> kHttp;

}  // namespace
}  // namespace headrace::http
