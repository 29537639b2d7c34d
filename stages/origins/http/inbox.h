#pragma once

#include <sys/eventfd.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/files/descriptor.h"
#include "runtime/http/listener.h"
#include "runtime/stage/stop_signal.h"

namespace headrace::http {

struct Post {
  std::string body;
  std::string path;
  std::string sender;
  std::optional<Answer> answer;  // Guarded by the inbox.
};

// Where the server's threads leave posts for the pipeline, and wait for what became of them.
class Inbox {
 public:
  // A share of the inbox's bytes, which a sender has before its body is read.
  class Room {
   public:
    // Waits until there is enough, or the inbox closes.
    Room(Inbox& inbox, std::size_t bytes);
    Room(const Room&) = delete;
    Room& operator=(const Room&) = delete;
    ~Room() { shrink_to(0); }

    void shrink_to(std::size_t bytes);

   private:
    Inbox& inbox_;
    std::size_t bytes_;
  };

  explicit Inbox(std::size_t bytes) : capacity_(bytes) {}

  // Waits for the answer. There is none if the inbox closes first.
  std::optional<Answer> submit(const std::shared_ptr<Post>& post);

  // The oldest post, or null.
  std::shared_ptr<Post> take();
  // Returns when there may be one, on a stop, or after `longest`.
  void wait(std::chrono::milliseconds longest, const StopSignal* stop) const;
  void answer(Post& post, Answer answer);

  void close();
  bool is_closed() const;

 private:
  const std::size_t capacity_;
  Descriptor arrival_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};

  mutable std::mutex mutex_;
  std::condition_variable freed_;
  std::condition_variable answered_;
  std::deque<std::shared_ptr<Post>> posts_;
  std::size_t used_ = 0;
  bool is_closed_ = false;
};

}  // namespace headrace::http
