#include "testsuite/standin/machine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <utility>

namespace standin {
namespace {

std::recursive_mutex driver_mutex;
const char* current_call = "";
thread_local std::array<CUcontext, 8> context_stack{};
thread_local std::size_t context_depth = 0;

/// STANDIN_CALLS names a file that gets a line for each function: its name and its count.
[[gnu::destructor]] void write_call_counts() {
  const char* path = std::getenv("STANDIN_CALLS");
  if (path == nullptr || machine().calls.empty()) return;
  std::ofstream file(path);
  for (const auto& [name, count] : machine().calls) file << name << ' ' << count << '\n';
}

}  // namespace

void violation(const std::string& rule) {
  static_cast<void>(
      std::fprintf(stderr, "stand-in driver: in %s: %s\n", current_call, rule.c_str()));
  std::_Exit(70);
}

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoull(value);
}

Machine& machine() {
  static auto* const instance = new Machine;
  return *instance;
}

CUcontext& ContextStack::top() { return context_stack.at(context_depth); }
void ContextStack::push(CUcontext context) { context_stack.at(++context_depth) = context; }

CUcontext ContextStack::pop() {
  CUcontext context = std::exchange(top(), nullptr);
  if (context_depth > 0) --context_depth;
  return context;
}

Call::Call(const char* name, Needs needs) : lock_(driver_mutex) {
  current_call = name;
  ++machine().calls[name];

  if (needs == Needs::nothing) return;
  require(machine().initialized, "cuInit has not been called");
  if (needs == Needs::driver) return;
  require(!in_callback, "a stream callback must not use the device");
  if (ContextStack::top() == nullptr && is_lenient())
    ContextStack::top() = &machine().contexts.front();
  require(ContextStack::top() != nullptr, "this thread has no current context");
  require(ContextStack::top()->retained > 0, "the current context has been destroyed");
}

StreamCall::StreamCall(const char* name, CUstream stream)
    : Call(name, stream == nullptr || is_lenient() ? Needs::context : Needs::driver),
      callers_(ContextStack::top()) {
  require(!in_callback, "a stream callback must not use the device");
  ContextStack::push(stream == nullptr ? callers_ : machine().streams[stream].context);
}

std::map<std::uint64_t, Allocation>::iterator Machine::find(std::uint64_t address) {
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return allocations.end();
  const auto found = std::prev(after);
  return address - found->first < found->second.bytes ? found : allocations.end();
}

void* Machine::device_memory(std::uint64_t address, std::size_t bytes) {
  const auto found = find(address);
  require(found != allocations.end() && found->second.kind != Allocation::Kind::pinned,
          "the address is not in device memory");
  require(bytes <= found->first + found->second.bytes - address,
          "the range runs past the end of its allocation");
  require(found->second.context == ContextStack::top(), "the memory belongs to another context");
  return reinterpret_cast<void*>(address);
}

void* Machine::allocate(std::size_t bytes, Allocation::Kind kind) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  constexpr std::size_t most_poisoned_bytes = std::size_t{8} << 20U;
  if (kind != Allocation::Kind::global)
    std::memset(memory, 0xa5, std::min(bytes, most_poisoned_bytes));
  allocations.emplace(reinterpret_cast<std::uint64_t>(memory),
                      Allocation{bytes, ContextStack::top(), kind});
  if (kind == Allocation::Kind::device) ContextStack::top()->allocated_bytes += bytes;
  return memory;
}

void Machine::free(std::uint64_t address, Allocation::Kind kind) {
  const auto found = allocations.find(address);
  require(found != allocations.end() && found->second.kind == kind,
          "the address is not the start of such an allocation");
  const Allocation allocation = found->second;
  run_all(allocation.context);
  if (kind == Allocation::Kind::device) allocation.context->allocated_bytes -= allocation.bytes;
  munmap(reinterpret_cast<void*>(address), allocation.bytes);
  allocations.erase(found);
}

void Machine::enqueue(CUstream stream, Step step) {
  if (stream != nullptr) {
    require(streams[stream].context == ContextStack::top(),
            "the stream belongs to another context");
    return stream->line->steps.push_back(std::move(step));
  }
  for (const auto& [other, owner] : streams) {
    if (other->context == ContextStack::top() && other->ordered_with_default) run_to(other->tail());
  }
  run_to(step.after);
  if (step.work) step.work();
}

void Machine::run_to(const Mark& mark) {
  const auto reached = [](const Mark& goal) {
    return goal.line == nullptr || goal.line->done >= goal.position;
  };
  for (std::vector goals{mark}; !goals.empty();) {
    const Mark goal = goals.back();
    if (reached(goal)) {
      goals.pop_back();
    } else if (const Step& step = goal.line->steps.front(); !reached(step.after)) {
      goals.push_back(step.after);
    } else {
      if (step.work) step.work();
      goal.line->steps.pop_front();
      ++goal.line->done;
    }
  }
}

void Machine::run_all(CUcontext context) {
  for (const auto& [stream, owner] : streams) {
    if (stream->context == context) run_to(stream->tail());
  }
}

}  // namespace standin

/// For the benchmarks. It is no function of the real driver's.
extern "C" long standin_call_count() {
  const std::lock_guard lock(standin::driver_mutex);
  std::uint64_t total = 0;
  for (const auto& [name, count] : standin::machine().calls) total += count;
  return static_cast<long>(total);
}
