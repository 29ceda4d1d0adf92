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

class Profile final : public Observer {
 public:
  explicit Profile(const std::string& file) {
    if (!file.empty()) file_.emplace(file, "profile");
    save();
  }

  [[nodiscard]] Detail detail() const override { return Detail::timing; }

  void observe(std::string_view device, const Event& event) override {
    using enum Event::Kind;
    if (event.kind == task) return;
    if (event.kind == entry) in_compute_construct = true;
    if (event.kind == call) in_compute_construct = false;
    if (event.is_end != (event.kind == call) || event.kind == entry || event.kind == exit) return;
    const bool is_scalar =
        in_compute_construct && event.host != 0 && event.bytes <= largest_scalar_bytes;
    const bool has_contents = event.kind == host_read || event.kind == host_written;
    if (is_scalar && event.kind != upload && event.kind != download) return;
    const std::uint64_t contents =
        has_contents ? XXH3_64bits(to_pointer(event.host), event.bytes) : 0;

    const std::lock_guard lock(mutex_);
    if (closed_) return;
    DeviceUse& use = use_of(device);
    count(event, row_at(event.site), use);
    use.waste.observe(event, contents);
    if (event.kind == call && file_)
      checkpoints_.after_step(event.start + event.duration, [this] { save(); });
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

  void count(const Event& event, ProfileRow& row, DeviceUse& use) {
    using enum Event::Kind;
    Usage& usage = row.usage;
    if (event.kind == launch) ++usage.launches;
    if (event.kind == upload || event.kind == fetched) usage.to_device.bytes += event.bytes;
    if (event.kind == download || event.kind == evicted) usage.to_host.bytes += event.bytes;
    Totals& memory = report_.memory;
    if (event.kind == fetched) memory.bytes_fetched += event.bytes;
    if (event.kind == evicted) {
      ++memory.evictions;
      memory.bytes_written_back += event.bytes;
    } else if (event.kind == totals) {
      memory.bytes_needed += event.totals->bytes_needed;
      memory.peak_fragmented_bytes =
          std::max(memory.peak_fragmented_bytes, event.totals->peak_fragmented_bytes);
    }
    if (event.kind == memory_obtained || event.kind == staging_obtained)
      ++report_.driver_allocations;
    if (event.kind == memory_obtained) use.reserved_bytes += event.bytes;
    if (event.kind == memory_returned) use.reserved_bytes -= event.bytes;
    report_.peak_device_bytes = std::max(report_.peak_device_bytes, use.reserved_bytes);

    const double seconds = seconds_of(event.duration);
    if (event.kind == call) {
      ++usage.calls;
      usage.host_seconds += seconds;
      if (row.construct.empty()) row.construct = event.name;
    } else if (event.kind == device_work && (event.work == upload || event.work == download)) {
      (event.work == upload ? usage.to_device : usage.to_host) +=
          {.seconds = seconds,
           .seconds_on_a_gpu = std::max(seconds, least_seconds_on_a_gpu(event.bytes))};
    } else if (event.kind == device_work) {
      usage.kernel_seconds += seconds;
    }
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
