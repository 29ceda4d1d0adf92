#include "runtime/device/transfer/downloader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/binary/loaded_object.hpp"

namespace ferry {
namespace {

constexpr std::size_t landing_bytes = Stager::piece_bytes;
/// Fetching this much more takes less time than another copy.
constexpr std::size_t widest_gap = std::size_t{4} << 10U;

}  // namespace

void Downloader::claim_host_ranges(Submission& submission) {
  for (const Transfer& download : submission.plan.downloads) {
    const bool is_watched = KernelScalars::find_returned(submission, download) != nullptr;
    submission.timeline.downloads().add(
        {download.host, submission.now, is_watched ? Writes::if_changed : Writes::always});
  }
}

/// A constant that reaches a directive through a pointer or an argument looks like any other data.
void Downloader::leave_constants_out(Submission& submission) const {
  std::erase_if(submission.plan.downloads, [&](const Transfer& download) {
    if (!may_be_static(download.host.begin) ||
        !without(submission.lock, [&] { return is_constant(download.host); }))
      return false;
    reporter_.announce(submission, event::ConstantKept{download.host});
    return true;
  });
}

void Downloader::fetch(Submission& submission) {
  Landing* landing = landing_for(submission);
  reporter_.timed(submission, Reporter::WorkKind::download, [&] {
    for (std::span<const Transfer> rest = submission.plan.downloads; !rest.empty();) {
      if (landing != nullptr && rest.front().host.size <= landing_bytes) {
        rest = rest.subspan(fetch_to_landing(submission, *landing, rest));
      } else {
        fetch_directly(submission, rest.front());
        rest = rest.subspan(1);
      }
    }
  });
  // Before the ticket counts as submitted: to other threads, done must mean that the data is there.
  if (landing != nullptr && !landing->arrivals.empty()) {
    deliver(submission, *landing);
    submission.queue_has_work = false;
  }
}

/// Empty, whatever a failure has left in it. Null if downloads are to go directly.
Downloader::Landing* Downloader::landing_for(Submission& submission) {
  if (!policy_.lands_downloads || !submission.choice.blocks()) return nullptr;
  Landing& landing = landings_[submission.queue];
  if (landing.memory == nullptr) landing.memory = stager_.keep_piece(submission.lock);
  landing.arrivals.clear();
  landing.used_bytes = 0;
  return landing.memory != nullptr ? &landing : nullptr;
}

void Downloader::fetch_directly(Submission& submission, const Transfer& download) {
  const HostRange host = download.host;
  submission.work.bytes_to_host += host.size;
  if (ScalarUse* scalar = KernelScalars::find_returned(submission, download))
    return reporter_.around(submission, event::Download{download},
                            [scalar] { scalar->is_returned = true; });
  const bool piped = submission.choice.blocks() && host.size >= Pipeline::least_bytes &&
                     !stager_.is_pinned(submission.lock, host) &&
                     pipeline_.take(submission, host.size);
  reporter_.around(submission, event::Download{download}, [&] {
    if (piped) return pipeline_.download(submission, download);
    submission.download(to_pointer(host.begin), download.device_range());
  });
  // The pipeline leaves the queue empty, but an observer's stamp follows.
  submission.queue_has_work = !piped || submission.plan.keeps_record;
}

/// Fetches the first download, and those after it that lie close by. Returns how many.
std::size_t Downloader::fetch_to_landing(Submission& submission, Landing& landing,
                                         std::span<const Transfer> downloads) const {
  DeviceRange span = downloads.front().device_range();
  std::size_t count = 1;
  for (; count < downloads.size(); ++count) {
    const DeviceRange next = downloads[count].device_range();
    const DeviceRange both = span.hull(next);
    if (both.size > std::min(landing_bytes, span.size + widest_gap + next.size) ||
        !zone_.slab_at(span.begin).contains(both)) {
      break;
    }
    span = both;
  }

  if (landing.used_bytes + span.size > landing_bytes) deliver(submission, landing);
  const std::size_t offset =
      std::exchange(landing.used_bytes, align_up(landing.used_bytes + span.size, block_alignment));
  for (const Transfer& download : downloads.first(count)) {
    landing.arrivals.push_back({download.host, offset + (download.device - span.begin)});
    submission.work.bytes_to_host += download.host.size;
    reporter_.around(submission, event::Download{download}, [&] {
      if (&download == downloads.data()) submission.download(landing.memory + offset, span);
    });
  }
  return count;
}

void Downloader::deliver(Submission& submission, Landing& landing) {
  const Unlocked unlocked(submission.lock);
  submission.queue.stream.wait();
  for (const auto& [host, offset] : landing.arrivals)
    std::memcpy(to_pointer(host.begin), landing.memory + offset, host.size);
  landing.arrivals.clear();
  landing.used_bytes = 0;
}

}  // namespace ferry
