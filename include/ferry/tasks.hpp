// A graph of tasks over the host and Ferry's devices. docs/tasks.md is the guide. It needs C++20.
#pragma once

#include <ferry/task_body.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <iterator>
#include <ranges>
#include <string>

namespace ferry::tasks {

enum class Priority : std::uint8_t { high, regular, low };
inline constexpr int any_device = -1;

/// Data that a task uses. Two ranges must be the same or not overlap, until the graph's next
/// `wait`.
using Use = FerryTaskUse;

template <class Element>
Use reads(const Element* data, std::size_t count) {
  return {data, count * sizeof(Element), FERRY_TASK_READS};
}
/// All of it, so that its old value is not sent.
template <class Element>
Use writes(Element* data, std::size_t count) {
  return {data, count * sizeof(Element), FERRY_TASK_WRITES};
}
template <class Element>
Use updates(Element* data, std::size_t count) {
  return {data, count * sizeof(Element), FERRY_TASK_READS | FERRY_TASK_WRITES};
}
Use reads(const std::ranges::contiguous_range auto& data) {
  return reads(std::ranges::data(data), std::ranges::size(data));
}
Use writes(std::ranges::contiguous_range auto&& data) {
  return writes(std::ranges::data(data), std::ranges::size(data));
}
Use updates(std::ranges::contiguous_range auto&& data) {
  return updates(std::ranges::data(data), std::ranges::size(data));
}

/// A kernel's argument that is no range.
template <class Value>
  requires(std::is_trivially_copyable_v<Value> && sizeof(Value) <= sizeof(std::uint64_t))
Use value(Value given) {
  Use use{};
  std::memcpy(&use.bytes, static_cast<const void*>(&given), sizeof given);
  return use;
}

struct Options {
  /// For errors, the trace and Graphviz.
  std::string name{};
  Priority priority = Priority::regular;
  std::vector<Future<>> after{};
  std::vector<Use> uses{};
  int device = any_device;
};

struct Shape {
  std::array<std::uint32_t, 3> grid{1, 1, 1};
  std::array<std::uint32_t, 3> block{1, 1, 1};
  std::uint32_t shared_bytes = 0;
};

/// Device code. It lasts as long as its graph.
struct Image {
  FerryTaskImage* handle = nullptr;
};

/// Where a task was spawned.
struct Place {
  explicit Place(const char* in = __builtin_FILE(), std::uint32_t at = __builtin_LINE())
      : file(in), line(at) {}
  const char* file;
  std::uint32_t line;
};

struct GraphOptions {
  /// How many tasks may be unfinished or held by futures at once.
  std::uint32_t capacity = 1U << 16U;
  /// 0 for one per core.
  std::uint32_t host_threads = 0;
  /// For `graphviz`. It takes memory for every task.
  bool keeps_history = false;
  /// If not, device tasks of one priority run first come, first served.
  bool prefers_resident_data = true;
};

/// Any thread may use it, and so may its host tasks.
class Graph {
 public:
  explicit Graph(const GraphOptions& options = {}) {
    const FerryGraphOptions given{
        sizeof given,
        (options.keeps_history ? unsigned{FERRY_GRAPH_KEEPS_HISTORY} : 0U) |
            (options.prefers_resident_data ? 0U : unsigned{FERRY_GRAPH_IGNORES_LOCALITY}),
        options.capacity, options.host_threads};
    graph_ = ferry_graph_open(&given);
    detail::check(graph_ != nullptr);
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  /// Waits.
  ~Graph() { ferry_graph_close(graph_); }

  /// Runs `body()` on a host thread. It returns its result, or a `Step` if it may respawn.
  template <class Body>
  auto spawn(const Options& options, Body body, Place place = Place()) {
    return add(request(FERRY_TASK_ON_HOST, options, place), options,
               [body = std::move(body)](const FerryTaskCall&) mutable { return body(); });
  }
  template <std::invocable Body>
  auto spawn(Body body, Place place = Place()) {
    return spawn({}, std::move(body), place);
  }

  /// Runs `body(const TeamMember&)` on `size` threads at once.
  template <class Body>
  auto spawn_team(const Options& options, unsigned size, Body body, Place place = Place()) {
    if (size == 0 || size > 4096) throw Error("a team must have from 1 to 4096 members");
    return spawn(
        options, [size, body = std::move(body)] { return detail::run_team(size, body); }, place);
  }

  /// Calls `body(const DeviceCall&)` with device pointers and the native stream.
  template <class Body>
  auto spawn_on_device(const Options& options, Body body, Place place = Place()) {
    return add_for_device(FERRY_TASK_CALLABLE, options, std::move(body), place);
  }
  /// Likewise, for a body with directives. The uses are present, and the task's device is current.
  template <class Body>
  auto spawn_openacc(const Options& options, Body body, Place place = Place()) {
    return add_for_device(FERRY_TASK_OPENACC, options, std::move(body), place);
  }
  template <class Body>
  auto spawn_openmp(const Options& options, Body body, Place place = Place()) {
    return add_for_device(FERRY_TASK_OPENMP, options, std::move(body), place);
  }

  /// Launches the image's kernel that has the task's name. The uses are its arguments.
  Future<> launch(const Options& options, Image image, const Shape& shape = {},
                  Place place = Place()) {
    FerryTaskRequest wanted = request(FERRY_TASK_KERNEL, options, place);
    wanted.image = image.handle;
    std::ranges::copy(shape.grid, wanted.grid);
    std::ranges::copy(shape.block, wanted.block);
    wanted.shared_bytes = shape.shared_bytes;
    return add(wanted, options);
  }

  /// Brings what it reads to its device.
  Future<> prefetch(const Options& options, Place place = Place()) {
    return add(request(FERRY_TASK_PREFETCH, options, place), options);
  }
  /// Brings the data to the host, where it stays current until a later task writes it.
  Future<> fetch(Use use, Place place = Place()) {
    use.access = FERRY_TASK_READS;
    const Options options{.name = "fetch", .uses = {use}};
    return add(request(FERRY_TASK_ON_HOST, options, place), options);
  }

  /// Is done when they all are, and fails if one does.
  Future<> when_all(std::vector<Future<>> futures, Place place = Place()) {
    const Options options{
        .name = "when_all", .priority = Priority::high, .after = std::move(futures)};
    return add(request(FERRY_TASK_ON_HOST, options, place), options);
  }
  template <class Value>
    requires(!std::is_void_v<Value>)
  Future<> when_all(const std::vector<Future<Value>>& futures, Place place = Place()) {
    return when_all(std::vector<Future<>>(futures.begin(), futures.end()), place);
  }
  Future<> when_all(std::initializer_list<Future<>> futures, Place place = Place()) {
    return when_all(std::vector(futures), place);
  }

  /// Is done when the work is that the OpenACC queue has now.
  Future<> after_queue(int async, int device = 0, Place place = Place()) {
    Future<> future(ferry_graph_after_queue(graph_, async, device, place.file, place.line));
    detail::check(future.valid());
    return future;
  }

  /// A cubin or PTX for a GPU, or a shared library for the host device.
  Image load(const void* image, std::size_t bytes) {
    const Image loaded{ferry_graph_load(graph_, image, bytes)};
    detail::check(loaded.handle != nullptr);
    return loaded;
  }
  Image load(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw Error("cannot read the image '" + path + "'");
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    return load(bytes.data(), bytes.size());
  }

  /// Waits for all tasks, puts their data back where it was found, and lets go of it. Returns how
  /// many have failed since the last call.
  std::uint64_t wait() {
    std::uint64_t failed = 0;
    detail::check(ferry_graph_wait(graph_, &failed) == 0);
    return failed;
  }

  /// The pool's use, and the data that the graph has moved.
  [[nodiscard]] FerryGraphCounts counts() const {
    FerryGraphCounts counts{};
    counts.size = sizeof counts;
    ferry_graph_count(graph_, &counts);
    return counts;
  }

  [[nodiscard]] std::string graphviz() const {
    std::string text;
    const auto write = [](void* to, const char* part) { *static_cast<std::string*>(to) += part; };
    detail::check(ferry_graph_write_dot(graph_, write, &text) == 0);
    return text;
  }

 private:
  static FerryTaskRequest request(std::uint32_t kind, const Options& options, Place place) {
    FerryTaskRequest result{};
    result.size = sizeof result;
    result.kind = kind;
    result.priority = static_cast<std::uint32_t>(options.priority);
    result.device = options.device;
    result.name = options.name.c_str();
    result.file = place.file;
    result.line = place.line;
    result.use_count = options.uses.size();
    result.uses = options.uses.data();
    return result;
  }

  Future<> create(void*& storage) {
    Future<> task(ferry_task_create(graph_, &storage));
    detail::check(task.valid());
    return task;
  }

  static bool submit(const Future<>& task, FerryTaskRequest& wanted, const Options& options) {
    static_assert(sizeof(Future<>) == sizeof(FerryTask*) && std::is_standard_layout_v<Future<>>);
    wanted.after = reinterpret_cast<FerryTask* const*>(options.after.data());
    wanted.after_count = static_cast<std::uint32_t>(options.after.size());
    return ferry_task_submit(task.handle(), &wanted) == 0;
  }

  Future<> add(FerryTaskRequest wanted, const Options& options) {
    void* storage = nullptr;
    Future<> task = create(storage);
    detail::check(submit(task, wanted, options));
    return task;
  }

  template <class Body>
  auto add(FerryTaskRequest wanted, const Options& options, Body body) {
    using Holder = detail::Holder<Body>;
    void* storage = nullptr;
    Future<> task = create(storage);
    [[maybe_unused]] Holder& holder = Holder::make(storage, std::move(body));
    wanted.run = Holder::run;
    if (Holder::needs_destroying()) wanted.destroy = Holder::destroy;
    if (!submit(task, wanted, options)) {
      const std::string reason = ferry_tasks_error();
      Holder::destroy(storage);
      throw Error(reason);
    }
    if constexpr (std::is_void_v<typename Holder::Value>) {
      return task;
    } else {
      return Future<typename Holder::Value>(std::move(task), &holder.result);
    }
  }

  template <class Body>
  auto add_for_device(std::uint32_t kind, const Options& options, Body body, Place place) {
    static_assert(!detail::Outcome<std::invoke_result_t<Body&, const DeviceCall&>>::may_respawn,
                  "only host tasks can respawn");
    return add(request(kind, options, place), options,
               [body = std::move(body)](const FerryTaskCall& call) mutable {
                 return body(DeviceCall(call));
               });
  }

  FerryGraph* graph_;
};

}  // namespace ferry::tasks
