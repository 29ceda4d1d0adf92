// How the virtual GPU and the checker meet. The former sees each access of a kernel, and knows what
// orders its threads; the latter knows what the memory is, and has the words. They are two
// libraries from one build, each with a C++ library of its own, so nothing here owns memory.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "mapping/address.hpp"

namespace ferry {

/// A watched kernel runs, on any of the virtual GPU's threads, before its launch returns.
class GpuWatcher {
 public:
  enum class Memory : std::uint8_t {
    /// A mapping, a declared variable, or the program's own allocation.
    data,
    /// Private copies, the threads' stacks, and a block's shared variables.
    working,
    /// The runtimes' own. Threads may signal through it, but its races are not reported.
    runtime,
    /// Device memory that is not in use.
    stray,
    /// The host's, and safe to use in spite of that.
    host,
    unknown
  };
  struct Area {
    Memory memory;
    HostRange range;
  };

  struct Use {
    /// A row of values.
    HostRange range;
    unsigned value_bytes;
    Site site;
    bool reads;
    bool writes;
    bool is_atomic;
  };
  struct Interest {
    bool in_reads;
    bool in_writes;
    /// They may be told later, in any order, and so as longer rows.
    bool can_wait;
  };

  enum class Model : std::uint8_t { openacc, openmp, cuda };
  /// The gang or team, its worker or thread, and that one's lane. -1 stands for all of them as one.
  struct Thread {
    std::int64_t group;
    int member;
    int lane;
  };
  struct Deed {
    Site site;
    Thread thread;
    bool writes;
    bool is_atomic;
    bool holds_lock;
    /// It writes what its function has read before, and with this operator if that is known.
    bool is_update;
    std::string_view operation;
  };
  struct Race {
    Area area;
    HostRange value;
    Deed earlier;
    Deed later;
    /// Both wrote, and the same value.
    bool is_equal;
  };

  /// On the launching thread: whether to watch the kernel that it is about to start.
  virtual bool wants_launch() = 0;
  /// On that thread again, once the kernel has ended.
  virtual void end_launch(Model model, std::span<const Race> races) = 0;

  /// `caller` is about to wait for a stream, an event or a context.
  virtual void waiting(HostAddress caller) = 0;

  /// The line is 0 if it is not known. The function is as the GPU code names it.
  virtual Site site_of(std::string_view file, unsigned line, std::string_view function) = 0;
  /// For an address in the device's memory, and for one outside it.
  virtual Area device_area(HostAddress address) = 0;
  virtual Area host_area(HostAddress address) = 0;
  virtual void strayed(const Use& use, Memory memory) = 0;
  /// Whether `used` is to hear of the kernel's first read, and first write, of each of these data.
  virtual Interest interest_in(HostRange data) = 0;
  virtual void used(const Use& use) = 0;

 protected:
  GpuWatcher() = default;
  GpuWatcher(const GpuWatcher&) = default;
  GpuWatcher& operator=(const GpuWatcher&) = default;
  ~GpuWatcher() = default;
};

}  // namespace ferry

/// The checker's export, which the virtual GPU looks for. Null if `version` is not its own.
extern "C" ferry::GpuWatcher* ferry_gpu_watcher(const char* version);
