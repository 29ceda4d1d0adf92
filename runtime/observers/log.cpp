#include "runtime/observers/log.hpp"

#include <map>
#include <mutex>
#include <string>

#include "runtime/base/job.hpp"
#include "runtime/base/text.hpp"
#include "runtime/source/source_location.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry {
namespace {

/// Empty for an event that gets no line.
std::string describe(const Event& event) {
  const std::uint64_t device = bits(event.device);
  const auto data = [&] {
    return named_range(given_name(event.variable), {event.host, event.bytes});
  };
  switch (event.kind) {
    case Event::Kind::device_opened:
      return text("opened {} with {}", in_quotes(event.name), size_text(event.bytes));
    case Event::Kind::memory_obtained:
      return text("allocate {} at {:#x}", size_text(event.bytes), device);
    case Event::Kind::memory_returned:
      return text("free {} at {:#x}", size_text(event.bytes), device);
    case Event::Kind::staging_obtained:
      return text("allocate {} of staging memory", size_text(event.bytes));
    case Event::Kind::staging_returned:
      return text("free {} of staging memory", size_text(event.bytes));
    case Event::Kind::not_attached:
      return text(
          "note: the pointer at {:#x} is not attached, since only the data that it points to is "
          "mapped; if it is a member, map its struct first",
          event.host);
    case Event::Kind::constant_kept:
      return text("note: {} is read-only, so it is not copied back",
                  range_text(event.host, event.bytes));
    case Event::Kind::evicted:
      return text(
          "evict the memory at {:#x}, {}", device,
          event.bytes == 0 ? "which is clean" : text("writing {} back", size_text(event.bytes)));
    case Event::Kind::fetched:
      return text("fetch {} to {:#x}", size_text(event.bytes), device);
    case Event::Kind::spill_copy:
      return text("copy {} on the host, since {:#x} is evicted", data(), device);
    case Event::Kind::mapped:
      return text("map {} to {:#x}", data(), device);
    case Event::Kind::unmapped:
      return text("unmap {}", data());
    case Event::Kind::attached:
      return text("attach the pointer at {:#x}", event.host);
    case Event::Kind::upload:
      return text("upload {} to {:#x}", data(), device);
    case Event::Kind::download:
      return text("download {} from {:#x}", data(), device);
    case Event::Kind::device_copy:
      return text("copy {} to {:#x}", size_text(event.bytes), device);
    case Event::Kind::launch:
      break;
    default:
      return {};
  }
  if (event.grid[0] == 0) return text("launch {}", in_quotes(event.name));
  return text("launch {} with grid {}x{}x{}, block {}x{}x{}", in_quotes(event.name), event.grid[0],
              event.grid[1], event.grid[2], event.block[0], event.block[1], event.block[2]);
}

LogLevel level_of(Event::Kind kind) {
  using enum Event::Kind;
  if (kind == launch || kind == device_opened) return LogLevel::launches;
  return kind == mapped || kind == unmapped || kind == attached ? LogLevel::mappings
                                                                : LogLevel::operations;
}

class Log final : public Observer {
 public:
  explicit Log(LogLevel level) : level_(level) {}

  [[nodiscard]] Detail detail() const override {
    return level_ == LogLevel::summary ? Detail::totals : Detail::operations;
  }

  void observe(std::string_view device, const Event& event) override {
    if (event.is_end) return;
    if (event.kind == Event::Kind::totals) return count(device, *event.totals);
    if (level_ < level_of(event.kind)) return;
    if (event.kind == Event::Kind::leftover)
      return print_line(text("{}{}: {}", rank_prefix(), device, event.name));
    if (const std::string line = describe(event); !line.empty()) {
      print_line(
          text("{}{}: {}, from {}", rank_prefix(), device, line, locate(event.site).place()));
    }
  }

  void finish() override {
    const std::lock_guard lock(mutex_);
    for (const auto& [device, totals] : totals_) {
      print_line(
          text("{}{}: {} launches, {} bytes to the device, {} bytes to the host, {} allocations{}",
               rank_prefix(), device, totals.launches, totals.bytes_to_device, totals.bytes_to_host,
               totals.allocations,
               totals.evictions == 0 ? "" : text(", {} evictions", totals.evictions)));
    }
  }

 private:
  /// A device may have been shut down and opened again.
  void count(std::string_view device, const Totals& more) {
    const std::lock_guard lock(mutex_);
    Totals& totals = totals_[std::string(device)];
    totals.launches += more.launches;
    totals.bytes_to_device += more.bytes_to_device;
    totals.bytes_to_host += more.bytes_to_host;
    totals.allocations += more.allocations;
    totals.evictions += more.evictions;
  }

  LogLevel level_;
  std::mutex mutex_;
  std::map<std::string, Totals> totals_;
};

}  // namespace

std::unique_ptr<Observer> make_log(LogLevel level) {
  if (level == LogLevel::off) return nullptr;
  return std::make_unique<Log>(level);
}

}  // namespace ferry
