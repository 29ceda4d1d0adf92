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

struct Line {
  LogLevel level = LogLevel::operations;
  /// Empty for an event that gets none.
  std::string words{};
};

std::string data_text(const Transfer& data) {
  return named_range(given_name(data.name), data.host);
}

Line line_for(const event::DeviceOpened& opened) {
  return {LogLevel::launches,
          text("opened {} with {}", in_quotes(opened.name), size_text(opened.memory_bytes))};
}

Line line_for(const event::Compiled& compiled) {
  return {LogLevel::launches,
          text("compiled bitcode for {} in {}", compiled.architecture,
               time_text(std::chrono::duration<double>(compiled.duration).count()))};
}
Line line_for(const event::Launch& launch) {
  const auto& [kernel, grid, block] = launch;
  const std::string shape = grid[0] == 0 ? ""
                                         : text(" with grid {}x{}x{}, block {}x{}x{}", grid[0],
                                                grid[1], grid[2], block[0], block[1], block[2]);
  return {LogLevel::launches, text("launch {}{}", in_quotes(kernel), shape)};
}

Line line_for(const event::Mapped& mapped) {
  return {LogLevel::mappings,
          text("map {} to {:#x}", data_text(mapped.data), bits(mapped.data.device))};
}
Line line_for(const event::Unmapped& unmapped) {
  return {LogLevel::mappings, "unmap " + data_text(unmapped.data)};
}
Line line_for(const event::Attached& attached) {
  return {LogLevel::mappings, text("attach the pointer at {:#x}", attached.pointer.host.begin)};
}

Line line_for(const event::MemoryObtained& memory) {
  return {.words =
              text("allocate {} at {:#x}", size_text(memory.range.size), bits(memory.range.begin))};
}
Line line_for(const event::MemoryReturned& memory) {
  return {.words =
              text("free {} at {:#x}", size_text(memory.range.size), bits(memory.range.begin))};
}
Line line_for(const event::StagingObtained& staging) {
  return {.words = text("allocate {} of staging memory", size_text(staging.bytes))};
}
Line line_for(const event::StagingReturned& staging) {
  return {.words = text("free {} of staging memory", size_text(staging.bytes))};
}
Line line_for(const event::NotAttached& slot) {
  return {
      .words = text(
          "note: the pointer at {:#x} is not attached, since only the data that it points to is "
          "mapped; if it is a member, map its struct first",
          slot.pointer)};
}
Line line_for(const event::ConstantKept& constant) {
  return {.words = text("note: {} is read-only, so it is not copied back",
                        range_text(constant.range.begin, constant.range.size))};
}
Line line_for(const event::Evicted& evicted) {
  const auto [slab, written] = evicted;
  return {.words =
              text("evict the memory at {:#x}, {}", bits(slab),
                   written == 0 ? "which is clean" : text("writing {} back", size_text(written)))};
}
Line line_for(const event::Fetched& fetched) {
  return {.words =
              text("fetch {} to {:#x}", size_text(fetched.slab.size), bits(fetched.slab.begin))};
}
Line line_for(const event::SpillCopy& copy) {
  return {.words = text("copy {} on the host, since {:#x} is evicted", data_text(copy.data),
                        bits(copy.data.device))};
}
Line line_for(const event::Upload& upload) {
  return {.words = text("upload {} to {:#x}", data_text(upload.data), bits(upload.data.device))};
}
Line line_for(const event::Download& download) {
  return {.words =
              text("download {} from {:#x}", data_text(download.data), bits(download.data.device))};
}
Line line_for(const event::DeviceCopy& copy) {
  return {.words = text("copy {} to {:#x}", size_text(copy.from.size), bits(copy.to))};
}

template <class Other>
Line line_for(const Other& /*event*/) {
  return {};
}

class Log final : public Observer {
 public:
  explicit Log(LogLevel level) : level_(level) {}

  [[nodiscard]] Detail detail() const override {
    return level_ == LogLevel::summary ? Detail::totals : Detail::operations;
  }

  void observe(std::string_view device, const Event& event) override {
    event.match([&](const event::Summary& summary) { count(device, summary.totals); },
                [&](const event::Leftover& leftover) {
                  print_line(text("{}{}: {}", rank_prefix(), device, leftover.text));
                });
    if (level_ == LogLevel::summary) return;
    const Line line = std::visit([](const auto& what) { return line_for(what); }, event.what);
    if (line.words.empty() || level_ < line.level) return;
    print_line(
        text("{}{}: {}, from {}", rank_prefix(), device, line.words, locate(event.site).place()));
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
