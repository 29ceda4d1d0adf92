#include "runtime/observers/profile.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/base/text.hpp"
#include "runtime/observers/advice.hpp"
#include "runtime/observers/checkpoints.hpp"
#include "runtime/observers/event_context.hpp"
#include "runtime/observers/output_file.hpp"
#include "runtime/observers/range_profile.hpp"
#include "runtime/observers/site_profile.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_of(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

/// The best that a GPU on PCIe 5 does.
double least_seconds_on_a_gpu(std::uint64_t bytes) {
  return 5e-6 + (static_cast<double>(bytes) / 50e9);
}

/// A kernel's scalars travel with its arguments, and its sums have to come back.
constexpr std::uint64_t largest_scalar_bytes = 256;
constinit thread_local bool in_compute_construct = false;

bool is_kernels_scalar(const Transfer& data) {
  return in_compute_construct && data.host.size <= largest_scalar_bytes;
}

std::uint64_t hash_of(HostRange range) { return XXH3_64bits(to_pointer(range.begin), range.size); }

Usage time_of(const event::DeviceWork& work) {
  using enum event::DeviceWork::Kind;
  const double seconds = seconds_of(work.time.duration);
  if (work.kind != upload && work.kind != download) return {.kernel_seconds = seconds};
  const Traffic copy{.seconds = seconds,
                     .seconds_on_a_gpu = std::max(seconds, least_seconds_on_a_gpu(work.bytes))};
  return work.kind == upload ? Usage{.to_device = copy} : Usage{.to_host = copy};
}

class Profile final : public Observer {
 public:
  explicit Profile(const std::string& file) {
    if (!file.empty()) file_.emplace(file, "profile");
    save();
  }

  [[nodiscard]] Detail detail() const override { return Detail::timing; }

  void observe(std::string_view device, const Event& event) override {
    if (event.is<event::Entry>()) in_compute_construct = true;
    if (event.is<event::CallBegan, event::CallEnded>()) in_compute_construct = false;
    count_work(event);
    count_memory(device, event);
    follow_ranges(event);
    // A program that is cut short has had no chance to use its data, or to unmap it.
    if (!has_reported_error()) look_for_waste(device, event);
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
    for (auto& [device, use] : devices_) {
      if (!has_reported_error()) use.waste.finish();
    }
    file_ ? save() : print_lines(report_so_far().table());
  }

 private:
  struct DeviceUse {
    WasteFinder waste;
    std::uint64_t reserved_bytes = 0;
  };

  /// Calls `change` under the mutex.
  template <class Change>
  void record(Change change) {
    const std::lock_guard lock(mutex_);
    if (!closed_) change();
  }

  [[nodiscard]] ProfileReport report_so_far() const {
    ProfileReport report = report_;
    const Clock::time_point now = Clock::now();
    report.seconds = seconds_of(now - start_);
    report.ranges = ranges_.rows(now);
    report.rows = sites_.rows();
    for (const ProfileRow& row : report.rows) report.total += row.usage;
    report.advice = advisor_.advice_for(report);
    return report;
  }

  void save() {
    if (!file_) return;
    Json header = file_->header();
    if (!closed_) header["incomplete"] = true;
    file_->replace(report_so_far().json(std::move(header)), closed_);
  }

  DeviceUse& use_of(std::string_view device) {
    const auto found = devices_.find(device);
    if (found != devices_.end()) return found->second;
    const auto report = [this](const WasteFinder::Finding& finding) { advisor_.add(finding); };
    return devices_.emplace(device, DeviceUse{WasteFinder(report)}).first->second;
  }

  /// The figures of a row and of a range.
  void count_work(const Event& event) {
    const auto add_and = [&](const Usage& more, auto then) {
      const CallContext context = context_of(event);
      record([&] {
        ranges_.add(context.range, more);
        then(sites_.add(context.place, more));
      });
    };
    const auto add = [&](const Usage& more) { add_and(more, [](ProfileRow&) {}); };
    event.match(
        [&](const event::Launch&) { add({.launches = 1}); },
        [&](const event::Upload& upload) { add({.to_device = {upload.data.host.size}}); },
        [&](const event::Download& download) { add({.to_host = {download.data.host.size}}); },
        [&](const event::Fetched& fetched) { add({.to_device = {fetched.slab.size}}); },
        [&](const event::Evicted& evicted) { add({.to_host = {evicted.written_bytes}}); },
        [&](const event::DeviceWork& work) { add(time_of(work)); },
        [&](const event::CallEnded& call) {
          add_and({.calls = 1, .host_seconds = seconds_of(call.time.duration)},
                  [&](ProfileRow& row) {
                    if (row.construct.empty()) row.construct = call.name;
                    advisor_.end_call();
                    end_step(call.time.end());
                  });
        },
        [&](const event::Compiled& compiled) {
          record([&] { report_.compile_seconds += seconds_of(compiled.duration); });
        },
        [&](const event::DeviceOpened& opened) {
          record([&] { report_.has_kernels_on_cpu |= opened.runs_on_cpu; });
        });
  }

  void end_step(Clock::time_point time) {
    if (file_) checkpoints_.after_step(time, [this] { save(); });
  }

  void follow_ranges(const Event& event) {
    event.match(
        [&](const event::RangeBegan& began) {
          record([&] { ranges_.begin(gettid(), began.range, Clock::now()); });
        },
        [&](const event::RangeEnded&) {
          const Clock::time_point now = Clock::now();
          record([&] {
            ranges_.end(gettid(), now);
            end_step(now);
          });
        });
  }

  /// The figures that belong to no row.
  void count_memory(std::string_view device, const Event& event) {
    const auto change = [&](auto how) {
      record([&] {
        std::uint64_t& reserved_bytes = use_of(device).reserved_bytes;
        how(reserved_bytes);
        report_.peak_device_bytes = std::max(report_.peak_device_bytes, reserved_bytes);
      });
    };
    Totals& memory = report_.memory;
    event.match(
        [&](const event::MemoryObtained& obtained) {
          change([&](std::uint64_t& reserved) {
            ++report_.driver_allocations;
            reserved += obtained.range.size;
          });
        },
        [&](const event::MemoryReturned& returned) {
          change([&](std::uint64_t& reserved) { reserved -= returned.range.size; });
        },
        [&](const event::StagingObtained&) { change([&](auto) { ++report_.driver_allocations; }); },
        [&](const event::Fetched& fetched) {
          change([&](auto) { memory.bytes_fetched += fetched.slab.size; });
        },
        [&](const event::Evicted& evicted) {
          change([&](auto) {
            ++memory.evictions;
            memory.bytes_written_back += evicted.written_bytes;
          });
        },
        [&](const event::Summary& summary) {
          change([&](auto) {
            memory.bytes_needed += summary.totals.bytes_needed;
            memory.peak_fragmented_bytes =
                std::max(memory.peak_fragmented_bytes, summary.totals.peak_fragmented_bytes);
          });
        });
  }

  void look_for_waste(std::string_view device, const Event& event) {
    const auto tell = [&](auto note, const auto&... values) {
      record([&] { (use_of(device).waste.*note)(values...); });
    };
    const auto tell_with_row = [&](auto note, const auto&... values) {
      const ConstructPlace* place = context_of(event).place;
      record([&] { (use_of(device).waste.*note)(&sites_.row_at(place), values...); });
    };
    const auto tell_contents = [&](auto note, const Transfer& data) {
      if (!is_kernels_scalar(data)) tell_with_row(note, data, hash_of(data.host));
    };
    event.match(
        [&](const event::Launch&) { tell(&WasteFinder::note_launch); },
        [&](const event::DeviceCopy&) { tell(&WasteFinder::note_launch); },
        [&](const event::Exposed&) { tell(&WasteFinder::note_exposure); },
        [&](const event::Download& download) { tell(&WasteFinder::note_use, download.data.host); },
        [&](const event::HostRead& read) { tell_contents(&WasteFinder::note_upload, read.data); },
        [&](const event::HostWritten& written) {
          tell_contents(&WasteFinder::note_download, written.data);
        },
        [&](const event::Mapped& mapped) {
          if (!is_kernels_scalar(mapped.data))
            tell_with_row(&WasteFinder::note_mapped, mapped.data);
        },
        [&](const event::Unmapped& unmapped) {
          if (!is_kernels_scalar(unmapped.data))
            tell(&WasteFinder::note_unmapped, unmapped.data.host);
        });
  }

  std::optional<OutputFile> file_;
  Checkpoints checkpoints_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  bool closed_ = false;
  SiteProfile sites_;
  RangeProfile ranges_;
  std::map<std::string, DeviceUse, std::less<>> devices_;
  Advisor advisor_;
  /// Only the figures that belong to no row.
  ProfileReport report_;
};

}  // namespace

std::unique_ptr<Observer> make_profile(const std::string& file) {
  return std::make_unique<Profile>(file);
}

std::string empty_profile() { return ProfileReport().json(OutputFile::blank_header()); }

}  // namespace ferry
