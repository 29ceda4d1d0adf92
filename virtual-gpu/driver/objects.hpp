// What the Driver API's handles point to. All are guarded by the driver's mutex.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "virtual-gpu/driver/line.hpp"
#include "virtual-gpu/machine/memory/heap.hpp"
#include "virtual-gpu/machine/program.hpp"
#include "virtual-gpu/watch/code_facts.hpp"

/// Never deleted: with no users it is destroyed, and a primary one may start again.
struct CUctx_st {
  CUdevice device = 0;
  int users = 0;
  unsigned flags = 0;
  virtual_gpu::driver::SharedFault fault{};
  std::shared_ptr<virtual_gpu::driver::Line> default_line{};
  /// Those of its streams, and of destroyed ones that still have work.
  struct StreamLine {
    std::weak_ptr<virtual_gpu::driver::Line> line;
    bool is_ordered_with_default;
  };
  std::vector<StreamLine> stream_lines{};
  std::shared_ptr<virtual_gpu::machine::Heap> heap{};
  std::size_t stack_bytes = 1024;
  std::size_t print_buffer_bytes = std::size_t{1} << 20U;
  /// Its own device and its peers.
  virtual_gpu::machine::DeviceSet devices = 0;
};

struct CUstream_st {
  CUcontext context;
  std::shared_ptr<virtual_gpu::driver::Line> line;
  bool is_ordered_with_default;
};

struct CUevent_st {
  CUcontext context;
  bool has_timing;
  virtual_gpu::driver::Mark mark{};
  /// When the mark was reached.
  std::shared_ptr<virtual_gpu::driver::Clock::time_point> time{};
};

struct CUmod_st {
  CUcontext context;
  std::shared_ptr<const virtual_gpu::machine::Program> program;
  std::map<const virtual_gpu::machine::Routine*, CUfunction> functions{};
  /// From its first watched launch on.
  std::shared_ptr<virtual_gpu::watch::CodeFacts> facts{};
};

struct CUfunc_st {
  CUmodule module;
  const virtual_gpu::machine::Routine* kernel;
  int most_dynamic_shared_bytes = 48 << 10;
};

/// Its "cubin" is the objects' text, one after the other.
struct CUlinkState_st {
  std::string text;
};
