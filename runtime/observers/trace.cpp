#include "runtime/observers/trace.hpp"

#include <pthread.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include <set>
#include "runtime/base/job.hpp"
#include "runtime/base/json_text.hpp"
#include "runtime/base/text.hpp"
#include "runtime/observers/checkpoints.hpp"
#include "runtime/observers/event_context.hpp"
#include "runtime/observers/output_file.hpp"

namespace ferry {
namespace {

using Clock = std::chrono::steady_clock;

/// What a process that is killed can lose.
constexpr std::size_t most_buffered_bytes = std::size_t{64} << 10U;
constexpr std::string_view trace_ending = "\n]}\n";
constexpr std::string_view incomplete_trace_ending = "\n],\"incomplete\":true}\n";
/// Above every thread's id.
constexpr int first_queue_track = 1 << 23;

/// Microseconds on the machine's monotonic clock, so that its processes' traces line up.
std::string timestamp(std::chrono::nanoseconds time) {
  return text("{}.{:03}", time.count() / 1000, time.count() % 1000);
}

/// The time of day at which that clock was 0.
std::chrono::microseconds clock_origin() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch());
}

const char* name_of(event::DeviceWork::Kind copy) {
  if (copy == event::DeviceWork::Kind::upload) return "to device";
  return copy == event::DeviceWork::Kind::download ? "to host" : "within device";
}

/// Up to and with the first event.
std::string trace_opening(Json header) {
  const auto rank = world_rank();
  const std::string name = rank ? text("{}, rank {}", program_invocation_short_name, *rank)
                                : program_invocation_short_name;
  header["clock_origin_us"] = clock_origin().count();
  return text(
      R"({{"otherData":{},"traceEvents":[{{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
      json_text(header), getpid(), json_text(name));
}

class Trace final : public Observer {
 public:
  explicit Trace(const std::string& file)
      : file_(file, "trace"), buffer_(trace_opening(file_.header())) {
    flush();
  }

  [[nodiscard]] Detail detail() const override { return Detail::timing; }

  void observe(std::string_view device, const Event& event) override {
    const bool is_slice =
        event.is<event::DeviceWork, event::TaskRan, event::CallEnded, event::RangeBegan>();
    const ConstructPlace* place = is_slice ? context_of(event).place : nullptr;
    const std::lock_guard lock(mutex_);
    Memory& memory = memory_of(device);
    event.match(
        [&](const event::Mapped& mapped) { memory.mapped += mapped.data.host.size; },
        [&](const event::Unmapped& unmapped) { memory.mapped -= unmapped.data.host.size; },
        [&](const event::MemoryObtained& obtained) { memory.reserved += obtained.range.size; },
        [&](const event::MemoryReturned& returned) { memory.reserved -= returned.range.size; },
        [&](const event::DeviceOpened&) { memory = {}; },
        [&](const event::Launch&) { add_counter(device, memory); },
        [&](const event::CallBegan&) { add_counter(device, memory); },
        [&](const event::CallEnded& call) {
          add_slice(thread_track(), "call", quoted(std::string(call.name)), call.time, *place, "");
          add_counter(device, memory);
          end_step(call.time);
        },
        [&](const event::DeviceWork& work) {
          add_work(device, work, *place);
          end_step(work.time);
        },
        [&](const event::TaskRan& task) {
          add_task(task, place->location);
          end_step(task.time);
        },
        [&](const event::RangeBegan& began) {
          open_ranges_[thread_track()].push_back({std::string(began.name), place, Clock::now()});
        },
        [&](const event::RangeEnded&) { end_range(thread_track()); });
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    while (!open_ranges_.empty()) end_range(open_ranges_.begin()->first);
    closed_ = true;
    flush();
  }

 private:
  struct Memory {
    std::uint64_t mapped = 0;
    std::uint64_t reserved = 0;
    std::pair<std::uint64_t, std::uint64_t> shown{};
  };

  struct OpenRange {
    std::string name;
    const ConstructPlace* place;
    Clock::time_point start;
  };

  struct TaskSlice {
    std::uint64_t id = 0;
    int track = 0;
    std::chrono::nanoseconds start{};
  };

  Memory& memory_of(std::string_view device) {
    const auto found = memory_.find(device);
    return found != memory_.end() ? found->second : memory_[std::string(device)];
  }

  void flush() {
    file_.append(buffer_, closed_ ? trace_ending : incomplete_trace_ending, closed_);
    buffer_.clear();
  }

  void name_track(int track, const std::string& name) {
    buffer_ += text(
        ",\n"
        R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}}}})",
        process_, track, json_text(name));
  }

  int thread_track() {
    static constinit thread_local int track = 0;
    // A fork copies both.
    static constinit thread_local pid_t named_in = 0;
    if (std::exchange(named_in, process_) != process_) {
      track = gettid();
      name_track(track, track == process_ ? "host: main thread" : "host: thread");
    }
    return track;
  }

  int queue_track(std::string_view device, std::string_view queue) {
    const auto [entry, is_new] =
        queues_.try_emplace(text("{}: {}", device, queue), first_queue_track + std::ssize(queues_));
    if (is_new) name_track(entry->second, entry->first);
    return entry->second;
  }

  /// Each text is quoted once, which is what would cost most.
  const std::string& quoted(const std::string& value) {
    const auto [entry, is_new] = quoted_.try_emplace(value);
    if (is_new) entry->second = json_text(value);
    return entry->second;
  }

  void end_step(event::Interval time) {
    checkpoints_.after_step(time.end(), [this] { flush(); });
    if (closed_ || buffer_.size() > most_buffered_bytes) flush();
  }

  /// `name` is in quotes.
  void add_slice(int track, const char* category, const std::string& name, event::Interval time,
                 const ConstructPlace& place, std::string more) {
    if (place.within) more += R"(,"within":)" + quoted(place.within->place());
    buffer_ += text(
        ",\n"
        R"({{"ph":"X","pid":{},"tid":{},"cat":"{}","name":{},"ts":{},"dur":{},"args":{{"location":{}{}}}}})",
        process_, track, category, name, timestamp(time.start.time_since_epoch()),
        timestamp(time.duration), quoted(place.location.place()), more);
  }

  void add_work(std::string_view device, const event::DeviceWork& work,
                const ConstructPlace& place) {
    const int track = queue_track(device, work.queue);
    if (work.kind == event::DeviceWork::Kind::kernel) {
      return add_slice(track, "kernel", quoted(place.full()), work.time, place,
                       R"(,"kernel":)" + quoted(std::string(work.kernel)));
    }
    add_slice(track, "copy", quoted(name_of(work.kind)), work.time, place,
              work.bytes > 0 ? text(R"(,"bytes":{})", work.bytes) : "");
  }

  void end_range(int track) {
    // A forked child has not seen all of them begin.
    const auto found = open_ranges_.find(track);
    if (found == open_ranges_.end()) return;
    const auto& [name, place, start] = found->second.back();
    const event::Interval time{start, Clock::now() - start};
    // Each pass may have a name of its own, so it is not kept.
    add_slice(track, "range", json_text(name), time, *place, "");
    found->second.pop_back();
    if (found->second.empty()) open_ranges_.erase(found);
    end_step(time);
  }

  /// An arrow needs the slice that it starts from, so the latest of those are kept.
  void add_task(const event::TaskRan& task, const SourceLocation& location) {
    constexpr std::size_t most_kept = std::size_t{1} << 16U;
    tasks_.resize(most_kept);
    const TaskSlice self{task.id, thread_track(), task.time.start.time_since_epoch()};
    std::string after;
    std::string arrows;
    for (const std::uint64_t id : std::set(task.predecessors.begin(), task.predecessors.end())) {
      after += text("{}{}", after.empty() ? "" : ",", id);
      if (tasks_[id % most_kept].id != id) continue;
      ++arrows_;
      for (const auto& [phase, end] :
           {std::pair{R"("s")", tasks_[id % most_kept]}, std::pair{R"("f","bp":"e")", self}}) {
        arrows += text(
            ",\n"
            R"({{"ph":{},"pid":{},"tid":{},"cat":"task","name":"edge","id":{},"ts":{}}})",
            phase, process_, end.track, arrows_, timestamp(end.start));
      }
    }
    buffer_ += text(
        ",\n"
        R"({{"ph":"X","pid":{},"tid":{},"cat":"task","name":{},"ts":{},"dur":{},"args":{{"location":{},"task":{},"after":[{}]}}}}{})",
        process_, self.track, json_text(task.name.empty() ? "task" : std::string(task.name)),
        timestamp(self.start), timestamp(task.time.duration), quoted(location.place()), self.id,
        after, arrows);
    tasks_[self.id % most_kept] = self;
  }

  void add_counter(std::string_view device, Memory& memory) {
    const std::pair now(memory.mapped, memory.reserved);
    if (std::exchange(memory.shown, now) == now) return;
    buffer_ += text(
        ",\n"
        R"({{"ph":"C","pid":{},"name":{},"ts":{},"args":{{"mapped":{},"reserved":{}}}}})",
        process_, quoted(text("{} memory", device)), timestamp(Clock::now().time_since_epoch()),
        now.first, now.second);
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  OutputFile file_;
  std::string buffer_;
  Checkpoints checkpoints_;
  bool closed_ = false;
  /// By track, with the innermost last.
  std::map<int, std::vector<OpenRange>> open_ranges_;
  std::map<std::string, std::string> quoted_;
  std::map<std::string, int> queues_;
  std::vector<TaskSlice> tasks_;
  std::uint64_t arrows_ = 0;
  std::map<std::string, Memory, std::less<>> memory_;
};

}  // namespace

std::unique_ptr<Observer> make_trace(const std::string& file) {
  return std::make_unique<Trace>(file);
}

std::string empty_trace() { return trace_opening(OutputFile::blank_header()).append(trace_ending); }

}  // namespace ferry
