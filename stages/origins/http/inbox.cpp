#include "stages/origins/http/inbox.h"

#include <poll.h>

#include <array>
#include <utility>

namespace headrace::http {

Inbox::Room::Room(Inbox& inbox, std::size_t bytes) : inbox_(inbox), bytes_(bytes) {
  std::unique_lock lock(inbox.mutex_);
  inbox.freed_.wait(lock,
                    [&] { return inbox.is_closed_ || inbox.used_ + bytes <= inbox.capacity_; });
  inbox.used_ += bytes;
}

void Inbox::Room::shrink_to(std::size_t bytes) {
  const std::scoped_lock lock(inbox_.mutex_);
  inbox_.used_ -= std::exchange(bytes_, bytes) - bytes;
  inbox_.freed_.notify_all();
}

std::optional<Answer> Inbox::submit(const std::shared_ptr<Post>& post) {
  std::unique_lock lock(mutex_);
  posts_.push_back(post);
  ::eventfd_write(arrival_.get(), 1);
  answered_.wait(lock, [&] { return post->answer || is_closed_; });
  return post->answer;
}

std::shared_ptr<Post> Inbox::take() {
  const std::scoped_lock lock(mutex_);
  if (posts_.empty()) return nullptr;
  std::shared_ptr<Post> post = std::move(posts_.front());
  posts_.pop_front();
  return post;
}

void Inbox::wait(std::chrono::milliseconds longest, const StopSignal* stop) const {
  std::array<pollfd, 2> events{
      {{arrival_.get(), POLLIN, 0}, {stop != nullptr ? stop->descriptor() : -1, POLLIN, 0}}};
  ::poll(events.data(), events.size(), static_cast<int>(longest.count()));
  eventfd_t arrivals = 0;
  ::eventfd_read(arrival_.get(), &arrivals);
}

void Inbox::answer(Post& post, Answer answer) {
  const std::scoped_lock lock(mutex_);
  post.answer = std::move(answer);
  answered_.notify_all();
}

void Inbox::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  freed_.notify_all();
  answered_.notify_all();
}

bool Inbox::is_closed() const {
  const std::scoped_lock lock(mutex_);
  return is_closed_;
}

}  // namespace headrace::http
