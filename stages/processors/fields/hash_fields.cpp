#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <array>

#include "expr/secrets.h"
#include "formats/json/json_text.h"
#include "record/owned.h"
#include "record/scalar.h"
#include "runtime/stage/catalogue.h"
#include "runtime/stage/field_selection.h"
#include "runtime/stage/field_use.h"
#include "runtime/stage/record_changes.h"

namespace headrace {
namespace {

// Gives digests as lower-case hex. For one thread at a time.
class Hasher {
 public:
  Hasher(std::string algorithm, const std::string& key) {
    bool is_ready = false;
    if (key.empty()) {
      const Owned<EVP_MD, EVP_MD_free> kind(EVP_MD_fetch(nullptr, algorithm.c_str(), nullptr));
      plain_.reset(EVP_MD_CTX_new());
      is_ready = kind && EVP_DigestInit_ex2(plain_.get(), kind.get(), nullptr) == 1;
    } else {
      const Owned<EVP_MAC, EVP_MAC_free> kind(EVP_MAC_fetch(nullptr, "HMAC", nullptr));
      const std::array options{
          OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, algorithm.data(), 0),
          OSSL_PARAM_construct_end()};
      if (kind) keyed_.reset(EVP_MAC_CTX_new(kind.get()));
      is_ready =
          keyed_ && EVP_MAC_init(keyed_.get(), bytes_of(key), key.size(), options.data()) == 1;
    }
    if (!is_ready) throw std::runtime_error("this machine's OpenSSL does not offer " + algorithm);
  }

  Value hash(std::string_view text, Arena& arena) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    std::size_t size = 0;
    unsigned plain_size = 0;
    const bool is_done =
        keyed_ ? EVP_MAC_init(keyed_.get(), nullptr, 0, nullptr) == 1 &&
                     EVP_MAC_update(keyed_.get(), bytes_of(text), text.size()) == 1 &&
                     EVP_MAC_final(keyed_.get(), digest.data(), &size, digest.size()) == 1
               : EVP_DigestInit_ex2(plain_.get(), nullptr, nullptr) == 1 &&
                     EVP_DigestUpdate(plain_.get(), text.data(), text.size()) == 1 &&
                     EVP_DigestFinal_ex(plain_.get(), digest.data(), &plain_size) == 1;
    if (!is_done) throw std::runtime_error("OpenSSL failed to hash a value");
    size += plain_size;
    char* hex = arena.allocate<char>(2 * size);
    for (std::size_t at = 0; at < 2 * size; ++at)
      hex[at] = "0123456789abcdef"[digest[at / 2] >> (at % 2 == 0 ? 4 : 0) & 15];
    return Value::text({hex, 2 * size}, {.masked = true});
  }

 private:
  static const unsigned char* bytes_of(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
  }

  Owned<EVP_MD_CTX, EVP_MD_CTX_free> plain_;
  Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> keyed_;
};

class HashFields final : public Processor {
 public:
  static constexpr StageInfo kInfo{.type = "hash_fields",
                                   .summary =
                                       "Replaces fields by their hashes, and hides them as a "
                                       "masker does; or hashes them into another field.",
                                   .example = "fields: [/email]\nalgorithm: sha256"};

  explicit HashFields(Settings& settings) {
    paths_ =
        settings.fields({.key = "fields", .help = "The fields. A missing one rejects the record."});
    const FieldPath into =
        settings.field({.key = "into",
                        .help = "Leaves them as they are, and puts one hash of them all here.",
                        .fallback = ""});
    if (settings.given("into")) into_ = into;
    const std::vector<std::string> algorithms{"sha256", "sha224", "sha384",
                                              "sha512", "sha1",   "md5"};
    algorithm_ = algorithms[settings.choice<std::size_t>(
        {.key = "algorithm",
         .help = "The last two serve only to match hashes made elsewhere.",
         .fallback = "sha256",
         .choices = algorithms})];
    key_ = settings.text({.key = "key",
                          .help = "Makes it an HMAC. Without a key, short values such as phone "
                                  "numbers can be found by trying.",
                          .fallback = "",
                          .kind = "secret"});
    remember_secret(key_);
    if (settings.given("key") && key_.empty()) settings.problem("key", "the key is empty");
    for (const FieldPath& path : paths_) {
      if (into_ && path.has_wildcards())
        settings.problem("fields", "with `into`, there are no wildcards",
                         "`/` is the whole record.");
      if (!into_ && path.is_root())
        settings.problem("fields", "the whole record's hash needs `into`");
      if (!path.has_wildcards()) required_.push_back(path);
    }
    if (!into_) traits.hides = paths_;
    traits.fields = only_needs(paths_);
    if (into_) traits.fields.adds.push_back(into);
  }

  void process(Work& work) override {
    Evaluation& evaluation = work.evaluation;
    Arena& arena = work.memory().arena;
    Hasher hasher(algorithm_, key_);
    Buffer json;
    const auto hashed = [&](const Value& value) {
      if (value.is_null()) return value;
      if (!value.is_container())
        return hasher.hash(value.type() == Type::Bytes ? value.as_text() : spell(value, arena),
                           arena);
      json.clear();
      append_json(value, json);
      return hasher.hash(json.view(), arena);
    };
    FieldSelection& selection =
        FieldSelection::of(work, {.paths = paths_, .with_repeats = true, .stops_at_picked = true});
    std::vector<Value> values;
    change_each(work, "HASH_FIELDS", [&](Record& record) {
      values.clear();
      for (const FieldPath& path : required_) {
        const Value* value = require_field(path, record, evaluation);
        if (value == nullptr) return;
        values.push_back(*value);
      }
      if (!into_)
        return selection.change(record.root,
                                [&](Value& value, int /*depth*/) { value = hashed(value); });
      assign(*into_, hashed(values.size() == 1 ? values[0] : Value::list(values, work.memory())),
             record, evaluation);
    });
  }

 private:
  std::vector<FieldPath> paths_;
  std::vector<FieldPath> required_;
  std::optional<FieldPath> into_;
  std::string algorithm_;
  std::string key_;
};

const Registered<HashFields> kHashFields;

}  // namespace
}  // namespace headrace
