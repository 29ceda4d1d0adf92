#include "runtime/observers/profile.hpp"

#include <algorithm>
#include <mutex>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/base/text.hpp"
#include "runtime/observers/advice.hpp"
#include "runtime/observers/checkpoints.hpp"
#include "runtime/observers/output_file.hpp"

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

void add_time(Usage& usage, const event::DeviceWork& work) {
  using enum event::DeviceWork::Kind;
  const double seconds = seconds_of(work.time.duration);
  if (work.kind != upload && work.kind != download) {
    usage.kernel_seconds += seconds;
    return;
  }
  (work.kind == upload ? usage.to_device : usage.to_host) +=
      {.seconds = seconds,
       .seconds_on_a_gpu = std::max(seconds, least_seconds_on_a_gpu(work.bytes))};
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
    count_work({device, event.site}, event);
    count_memory({device, event.site}, event);
    look_for_waste({device, event.site}, event);
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
    for (auto& [device, use] : devices_) use.waste.finish();
    file_ ? save() : print_lines(report_so_far().table());
  }

 private:
  struct DeviceUse {
    WasteFinder waste;
    std::uint64_t reserved_bytes = 0;
  };

  struct Origin {
    std::string_view device;
    Site site;
  };

  /// Calls `change(row, use)` under the mutex.
  template <class Change>
  void record(Origin origin, Change change) {
    const std::lock_guard lock(mutex_);
    if (!closed_) change(row_at(origin.site), use_of(origin.device));
  }

  [[nodiscard]] ProfileReport report_so_far() const {
    ProfileReport report = report_;
    report.seconds = seconds_of(Clock::now() - start_);
    for (const auto& [place, row] : rows_) {
      // Some sites only started a device.
      const Usage& usage = row.usage;
      if (usage.calls + usage.launches + usage.to_device.bytes + usage.to_host.bytes == 0) continue;
      report.rows.push_back(row);
      report.total += row.usage;
    }
    std::ranges::stable_sort(report.rows, std::greater(), [](const ProfileRow& row) {
      return std::max(row.usage.host_seconds, row.usage.kernel_seconds + row.usage.copy_seconds());
    });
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
    const auto report = [this](const WasteFinder::Finding& finding) {
      advisor_.add(finding, by_site_.at(finding.site)->first);
    };
    return devices_.emplace(device, DeviceUse{WasteFinder(report)}).first->second;
  }

  /// At once, since the site's library may be closed before the end. Inlining gives a line several.
  ProfileRow& row_at(Site site) {
    const auto [entry, is_new] = by_site_.try_emplace(site);
    if (is_new) {
      const SourceLocation location = locate(site);
      entry->second = rows_.try_emplace(location.place(), ProfileRow{location}).first;
    }
    return entry->second->second;
  }

  /// The figures of a row.
  void count_work(Origin origin, const Event& event) {
    const auto add = [&](const Usage& more) {
      record(origin, [&](ProfileRow& row, DeviceUse&) { row.usage += more; });
    };
    event.match(
        [&](const event::Launch&) { add({.launches = 1}); },
        [&](const event::Upload& upload) { add({.to_device = {upload.data.host.size}}); },
        [&](const event::Download& download) { add({.to_host = {download.data.host.size}}); },
        [&](const event::Fetched& fetched) { add({.to_device = {fetched.slab.size}}); },
        [&](const event::Evicted& evicted) { add({.to_host = {evicted.written_bytes}}); },
        [&](const event::DeviceWork& work) {
          record(origin, [&](ProfileRow& row, DeviceUse&) { add_time(row.usage, work); });
        },
        [&](const event::CallEnded& call) {
          record(origin, [&](ProfileRow& row, DeviceUse&) {
            row.usage += {.calls = 1, .host_seconds = seconds_of(call.time.duration)};
            if (row.construct.empty()) row.construct = call.name;
            if (file_) checkpoints_.after_step(call.time.end(), [this] { save(); });
          });
        });
  }

  /// The figures that belong to no row.
  void count_memory(Origin origin, const Event& event) {
    const auto change = [&](auto how) {
      record(origin, [&](ProfileRow&, DeviceUse& use) {
        how(use.reserved_bytes);
        report_.peak_device_bytes = std::max(report_.peak_device_bytes, use.reserved_bytes);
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

  void look_for_waste(Origin origin, const Event& event) {
    const auto tell = [&](auto note, const auto&... values) {
      record(origin, [&](ProfileRow&, DeviceUse& use) { (use.waste.*note)(values...); });
    };
    const auto tell_contents = [&](auto note, const Transfer& data) {
      if (!is_kernels_scalar(data)) tell(note, origin.site, data, hash_of(data.host));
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
            tell(&WasteFinder::note_mapped, origin.site, mapped.data);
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
  /// By place.
  std::map<std::string, ProfileRow> rows_;
  std::map<Site, std::map<std::string, ProfileRow>::iterator> by_site_;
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
