// Carrying a plan's downloads out, without the mutex. A GPU's driver makes its caller wait for each
// copy to pageable memory, so a blocking call lands its small ones in pinned memory, neighbours as
// one copy, and waits once for them and its kernel. A queued call must write the user's memory
// itself: the program may wait on the stream, where Ferry does not see it.
#include <cstring>

#include "runtime/binary/loaded_object.hpp"
#include "runtime/device/operation/operation.hpp"

namespace ferry {
namespace {

constexpr std::size_t landing_bytes = Pool::staging_piece_bytes;
/// Fetching this much more takes less time than another copy.
constexpr std::size_t widest_gap = std::size_t{4} << 10U;

}  // namespace

/// gfortran copies a PARAMETER that was passed as an argument back like any other.
void Operation::leave_constants_out() {
  const auto is_suspect = [](const Transfer& download) {
    return may_be_static(download.host.begin);
  };
  if (std::ranges::none_of(plan_.downloads, is_suspect)) return;
  const Unlocked unlocked(lock_);
  std::erase_if(plan_.downloads, [this](const Transfer& download) {
    if (!is_constant(download.host)) return false;
    backend_.emit({.kind = Event::Kind::constant_kept,
                   .bytes = download.host.size,
                   .host = download.host.begin});
    return true;
  });
}

void Operation::fetch_downloads() {
  leave_constants_out();
  if (checker != nullptr) leave_unchanged_scalars_out();
  const bool lands = backend_.is_discrete() && choice_.blocks() && has_landing();
  queue_.arrivals.clear();
  timed(Event::Kind::download, [&] {
    for (std::span<const Transfer> rest = plan_.downloads; !rest.empty();) {
      if (lands && rest.front().host.size <= landing_bytes) {
        rest = rest.subspan(fetch_to_landing(rest));
      } else {
        fetch_directly(rest.front());
        rest = rest.subspan(1);
      }
    }
  });
  // Before the ticket counts as submitted: to other threads, done must mean that the data is there.
  if (!queue_.arrivals.empty()) {
    deliver_arrivals();
    queue_has_work_ = false;
  }
}

void Operation::fetch_directly(const Transfer& download) {
  if (ScalarWatch::Use* scalar = find_kernels_scalar(download))
    return copying(Event::Kind::download, download, [scalar] { scalar->is_returned = true; });
  const HostRange host = download.host;
  const bool piped = choice_.blocks() && host.size >= Pipeline::least_bytes && !is_pinned(host) &&
                     take_pipeline(host.size);
  copying(Event::Kind::download, download, [&] {
    const Unlocked unlocked(lock_);
    if (piped) return state_.pipeline.download(queue_.handle, download);
    download_unlocked(to_pointer(host.begin), {download.device, host.size});
  });
  // The pipeline leaves the queue empty, but an observer's stamp follows.
  queue_has_work_ = !piped || backend_.observed();
}

void Operation::download_unlocked(void* to, DeviceRange from) const {
  backend_.check(backend_.table().download(queue_.handle, to, bits(from.begin), from.size),
                 "copy to the host");
}

/// Fetches the first download, and those after it that lie close by. Returns how many.
std::size_t Operation::fetch_to_landing(std::span<const Transfer> downloads) {
  DeviceRange span{downloads.front().device, downloads.front().host.size};
  std::size_t count = 1;
  for (; count < downloads.size(); ++count) {
    const DeviceRange next{downloads[count].device, downloads[count].host.size};
    const DeviceRange both = span.hull(next);
    if (both.size > std::min(landing_bytes, span.size + widest_gap + next.size) ||
        !state_.memory.arena().zone().slab_at(span.begin).contains(both)) {
      break;
    }
    span = both;
  }

  if (queue_.arrivals.empty() || landed_bytes_ + span.size > landing_bytes) {
    if (!queue_.arrivals.empty()) deliver_arrivals();
    landed_bytes_ = 0;
  }
  const std::size_t offset =
      std::exchange(landed_bytes_, align_up(landed_bytes_ + span.size, block_alignment));
  for (const Transfer& download : downloads.first(count)) {
    queue_.arrivals.push_back({download.host, offset + (download.device - span.begin)});
    copying(Event::Kind::download, download, [&] {
      if (&download != downloads.data()) return;
      const Unlocked unlocked(lock_);
      download_unlocked(queue_.landing + offset, span);
    });
  }
  return count;
}

bool Operation::has_landing() {
  if (queue_.landing != nullptr) return true;
  Zone& zone = state_.staging.arena().zone();
  const Block* block = zone.allocate(landing_bytes);
  if (block == nullptr && state_.staging.grow(lock_, {&landing_bytes, 1}))
    block = zone.allocate(landing_bytes);
  if (block != nullptr) queue_.landing = static_cast<std::byte*>(to_pointer(block->address));
  return block != nullptr;
}

void Operation::deliver_arrivals() {
  const Unlocked unlocked(lock_);
  backend_.check(backend_.table().wait_queue(queue_.handle), "finish its work");
  for (const auto& [host, offset] : queue_.arrivals) {
    std::memcpy(to_pointer(host.begin), queue_.landing + offset, host.size);
  }
  queue_.arrivals.clear();
}

}  // namespace ferry
