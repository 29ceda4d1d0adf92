#include "runtime/check/mpi/requests.hpp"

#include <map>
#include <mutex>

#include "runtime/check/hooks/next_function.hpp"

namespace ferry::check::mpi {
namespace {

struct Pending {
  std::shared_ptr<Operation> operation;
  Length length;
};

struct Requests {
  std::mutex mutex;
  /// Sends that are done at once may share a handle. A wait for one then counts for all.
  std::map<Handle, std::vector<Pending>> active;
  /// What each start of a persistent request does.
  std::map<Handle, std::pair<Buffers, Length>> persistent;
};

Requests& requests() {
  static auto* const instance = new Requests;
  return *instance;
}

/// The library's own calls are part of the call that it is carrying out.
bool is_programs(const Call& call) { return !thread.in_library && call.site() != Site::unknown; }

/// Gives the library statuses to fill in, where the program has no use for them.
class Statuses {
 public:
  Statuses(Call& call, std::size_t position, std::size_t count) : call_(call), position_(position) {
    if (call.address(position) != call.abi->status_ignore) return;
    own_.resize(count * call.abi->status_bytes);
    call.set_address(position, host_address(own_.data()));
  }

  [[nodiscard]] std::int64_t received_bytes(std::size_t index) const {
    std::int64_t bytes = 0;
    FERRY_NEXT(PMPI_Get_elements_x, int(HostAddress, Handle, std::int64_t*))
    (status_at(index), call_.abi->byte, &bytes);
    return std::max<std::int64_t>(bytes, 0);
  }

  /// For a request, which may have been cancelled.
  [[nodiscard]] std::int64_t delivered_bytes(std::size_t index) const {
    int is_cancelled = 0;
    FERRY_NEXT(PMPI_Test_cancelled, int(HostAddress, int*))(status_at(index), &is_cancelled);
    return is_cancelled != 0 ? 0 : received_bytes(index);
  }

 private:
  [[nodiscard]] HostAddress status_at(std::size_t index) const {
    return call_.address(position_) + (index * call_.abi->status_bytes);
  }

  const Call& call_;
  std::size_t position_;
  std::vector<std::byte> own_;
};

/// A call that may complete some of an array of requests. The library gives a completed request's
/// handle to other threads at once, so their operations are looked up before.
class Completion {
 public:
  /// With `status_count` statuses at the position `statuses`.
  Completion(Call& call, HostAddress array, int count, std::size_t statuses, int status_count) {
    const std::lock_guard lock(requests().mutex);
    if (thread.in_library || requests().active.empty() || array == 0) return;
    for (int index = 0; index < count; ++index) {
      const Handle handle = call.abi->handle_at(array, static_cast<std::size_t>(index));
      handles_.push_back(handle);
      const auto found = requests().active.find(handle);
      if (found != requests().active.end()) pending_.insert(*found);
    }
    if (!pending_.empty())
      statuses_.emplace(call, statuses, static_cast<std::size_t>(status_count));
  }

  /// An index that is none, such as MPI_UNDEFINED, does nothing. A negative status means that
  /// nothing has arrived.
  void complete(int index, int status) {
    if (index < 0 || index >= std::ssize(handles_) || !statuses_) return;
    const auto done = pending_.extract(handles_[static_cast<std::size_t>(index)]);
    if (!done) return;
    for (const auto& [operation, length] : done.mapped()) {
      if (status < 0) {
        operation->complete(0);
      } else if (length == Length::in_status) {
        operation->complete(statuses_->delivered_bytes(static_cast<std::size_t>(status)));
      } else {
        operation->complete();
      }
    }
    const std::lock_guard lock(requests().mutex);
    const auto found = requests().active.find(done.key());
    if (found == requests().active.end()) return;
    std::erase_if(found->second, [](const Pending& one) { return one.operation->is_complete(); });
    if (found->second.empty()) requests().active.erase(found);
  }

  void complete_all() {
    for (int index = 0; index < std::ssize(handles_); ++index) complete(index, index);
  }

  /// Where it cannot be told what is done and what has arrived, nothing stays in use.
  void give_up() {
    for (int index = 0; index < std::ssize(handles_); ++index) complete(index, -1);
  }

 private:
  std::vector<Handle> handles_;
  std::map<Handle, std::vector<Pending>> pending_;
  std::optional<Statuses> statuses_;
};

/// Calls `on_success(completion)` after the library.
template <class OnSuccess>
int finish(Call& call, Completion completion, OnSuccess on_success) {
  const int result = call.forward();
  result == 0 ? on_success(completion) : completion.give_up();
  return result;
}

int start_persistent(const Call& call, std::size_t position, int count) {
  if (!is_programs(call) || call.address(position) == 0) return call.forward();
  struct Started {
    std::size_t index;
    Handle handle;
    Pending pending;
  };
  std::vector<Started> all;
  for (std::size_t index = 0; std::cmp_less(index, count); ++index) {
    const std::lock_guard lock(requests().mutex);
    const auto found = requests().persistent.find(call.handle_at(position, index));
    if (found == requests().persistent.end()) continue;
    const auto& [buffers, length] = found->second;
    all.push_back(
        {index, found->first, {std::make_shared<Operation>(call.routine, buffers), length}});
  }
  const Site site = call.site();
  for (const Started& one : all) one.pending.operation->start(site, true);
  const int result = call.forward();
  for (const auto& [index, handle, pending] : all) {
    // Open MPI may replace the request.
    const Handle now = call.handle_at(position, index);
    result == 0 ? add_request(now, pending.operation, pending.length)
                : pending.operation->complete(0);
    const std::lock_guard lock(requests().mutex);
    if (auto entry = requests().persistent.extract(handle)) {
      entry.key() = now;
      requests().persistent.insert(std::move(entry));
    }
  }
  return result;
}

}  // namespace

std::shared_ptr<Operation> start_operation(const Call& call, Signature* signature,
                                           bool outlasts_call) {
  const Site site = thread.in_library ? Site::unknown : call.site();
  if (site == Site::unknown) return nullptr;
  auto operation = std::make_shared<Operation>(call.routine, signature(call));
  operation->start(site, outlasts_call);
  return operation->is_complete() ? nullptr : operation;
}

void add_request(Handle request, std::shared_ptr<Operation> operation, Length length) {
  const std::lock_guard lock(requests().mutex);
  requests().active[request].push_back({std::move(operation), length});
}

int follow_blocking(Call& call, Signature* signature) {
  const auto operation = start_operation(call, signature, false);
  const int result = call.forward();
  if (operation != nullptr && result == 0) operation->complete();
  return result;
}

int follow_with_status(Call& call, Signature* signature, std::size_t status) {
  const auto operation = start_operation(call, signature, false);
  if (operation == nullptr) return call.forward();
  const Statuses statuses(call, status, 1);
  const int result = call.forward();
  if (result == 0) operation->complete(statuses.received_bytes(0));
  return result;
}

int follow_nonblocking(Call& call, Signature* signature, std::size_t request, Length length) {
  const auto operation = start_operation(call, signature, true);
  const int result = call.forward();
  if (operation != nullptr)
    result == 0 ? add_request(call.handle_at(request), operation, length) : operation->complete(0);
  return result;
}

int follow_persistent(Call& call, Signature* signature, std::size_t request, Length length) {
  const int result = call.forward();
  if (result != 0 || !is_programs(call)) return result;
  Buffers buffers = signature(call);
  const std::lock_guard lock(requests().mutex);
  requests().persistent.insert_or_assign(call.handle_at(request),
                                         std::pair(std::move(buffers), length));
  return result;
}

int follow_start(Call& call) { return start_persistent(call, 0, 1); }
int follow_start_all(Call& call) { return start_persistent(call, 1, call.integer(0)); }

int follow_request_free(Call& call) {
  if (call.address(0) == 0) return call.forward();
  // It has no statuses, so the argument that stands for them is not read.
  Completion(call, call.address(0), 1, 1, 1).give_up();
  {
    const std::lock_guard lock(requests().mutex);
    requests().persistent.erase(call.handle_at(0));
  }
  return call.forward();
}

int follow_wait(Call& call) {
  return finish(call, {call, call.address(0), 1, 1, 1},
                [](Completion& all) { all.complete_all(); });
}

int follow_wait_all(Call& call) {
  return finish(call, {call, call.address(1), call.integer(0), 2, call.integer(0)},
                [](Completion& all) { all.complete_all(); });
}

int follow_wait_any(Call& call) {
  return finish(call, {call, call.address(1), call.integer(0), 3, 1},
                [&](Completion& all) { all.complete(call.value_at<int>(2), 0); });
}

int follow_wait_some(Call& call) {
  return finish(call, {call, call.address(1), call.integer(0), 4, call.integer(0)},
                [&](Completion& all) {
                  for (int done = 0; done < call.value_at<int>(2); ++done)
                    all.complete(call.value_at<int>(3, static_cast<std::size_t>(done)), done);
                });
}

int follow_test(Call& call) {
  return finish(call, {call, call.address(0), 1, 2, 1}, [&](Completion& all) {
    if (call.value_at<int>(1) != 0) all.complete_all();
  });
}

int follow_test_all(Call& call) {
  return finish(call, {call, call.address(1), call.integer(0), 3, call.integer(0)},
                [&](Completion& all) {
                  if (call.value_at<int>(2) != 0) all.complete_all();
                });
}

int follow_test_any(Call& call) {
  return finish(call, {call, call.address(1), call.integer(0), 4, 1}, [&](Completion& all) {
    if (call.value_at<int>(3) != 0) all.complete(call.value_at<int>(2), 0);
  });
}

int follow_get_status(Call& call) {
  const Handle request = call.handle(0);
  return finish(call, {call, host_address(&request), 1, 2, 1}, [&](Completion& all) {
    if (call.value_at<int>(1) != 0) all.complete_all();
  });
}

}  // namespace ferry::check::mpi
