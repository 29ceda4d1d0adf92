#include "runtime/check/mpi/windows.hpp"

#include <map>
#include <mutex>

#include "runtime/check/mpi/requests.hpp"
#include "runtime/check/mpi/unseen_writes.hpp"

namespace ferry::check::mpi {
namespace {

struct Window {
  std::vector<HostRange> memory;
  /// By their targets.
  std::map<int, std::vector<std::shared_ptr<Operation>>> operations;
};

struct Windows {
  std::mutex mutex;
  std::map<Handle, Window> by_handle;
};

Windows& windows() {
  static auto* const instance = new Windows;
  return *instance;
}

/// Those that were started before the call. No target means all.
int complete_operations(const Call& call, Handle window, std::optional<int> target) {
  decltype(Window::operations) ending;
  if (!thread.in_library) {
    const std::lock_guard lock(windows().mutex);
    auto& operations = windows().by_handle[window].operations;
    if (target) {
      ending.insert(operations.extract(*target));
    } else {
      ending.swap(operations);
    }
  }
  const int result = call.forward();
  for (const auto& [rank, operations] : ending) {
    for (const auto& operation : operations) operation->complete();
  }
  return result;
}

void add_memory(Handle window, HostRange memory) {
  const std::lock_guard lock(windows().mutex);
  if (memory.valid()) windows().by_handle[window].memory.push_back(memory);
}

void look_for_remote_writes(const Call& call) {
  if (thread.in_library) return;
  std::vector<HostRange> exposed;
  {
    const std::lock_guard lock(windows().mutex);
    for (const auto& [handle, window] : windows().by_handle)
      exposed.insert(exposed.end(), window.memory.begin(), window.memory.end());
  }
  const Site site = exposed.empty() ? Site::unknown : call.site();
  if (site == Site::unknown) return;
  for (const HostRange memory : exposed) notice_unseen_writes(memory, site);
}

}  // namespace

int follow_one_sided(Call& call, Signature* signature, std::size_t target, std::size_t window,
                     Request request) {
  const auto operation = start_operation(call, signature, true);
  const int result = call.forward();
  if (operation == nullptr) return result;
  if (result != 0) {
    operation->complete(0);
    return result;
  }
  if (request == Request::after_window)
    add_request(call.handle_at(window + 1), operation, Length::whole);
  const std::lock_guard lock(windows().mutex);
  auto& operations = windows().by_handle[call.handle(window)].operations[call.integer(target)];
  // A program that waits for requests may never flush.
  while (!operations.empty() && operations.back()->is_complete()) operations.pop_back();
  operations.push_back(operation);
  return result;
}

int follow_flush(Call& call) { return complete_operations(call, call.handle(1), call.integer(0)); }
int follow_flush_all(Call& call) { return complete_operations(call, call.handle(0), {}); }

int follow_fence(Call& call) {
  const int result = complete_operations(call, call.handle(1), {});
  look_for_remote_writes(call);
  return result;
}

int follow_window_create(Call& call) {
  const int result = call.forward();
  if (result == 0) add_memory(call.handle_at(5), {call.address(0), call.address(1)});
  return result;
}

int follow_window_allocate(Call& call) {
  const int result = call.forward();
  if (result == 0) add_memory(call.handle_at(5), {call.value_at<HostAddress>(4), call.address(0)});
  return result;
}

int follow_window_attach(Call& call) {
  const int result = call.forward();
  if (result == 0) add_memory(call.handle(0), {call.address(1), call.address(2)});
  return result;
}

int follow_window_detach(Call& call) {
  look_for_remote_writes(call);
  {
    const std::lock_guard lock(windows().mutex);
    std::erase_if(windows().by_handle[call.handle(0)].memory,
                  [&](HostRange memory) { return memory.begin == call.address(1); });
  }
  return call.forward();
}

int follow_window_free(Call& call) {
  if (call.address(0) != 0) {
    look_for_remote_writes(call);
    const std::lock_guard lock(windows().mutex);
    windows().by_handle.erase(call.handle_at(0));
  }
  return call.forward();
}

int follow_exposure_end(Call& call) {
  const int result = call.forward();
  look_for_remote_writes(call);
  return result;
}

}  // namespace ferry::check::mpi
