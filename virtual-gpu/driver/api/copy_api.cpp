// Copies. With pinned memory they happen when their stream gets to them. Pageable memory is done
// with when the call returns, as NVIDIA's driver has it.
#include <array>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "virtual-gpu/driver/call.hpp"

namespace virtual_gpu::driver {
namespace {

enum class Place : std::uint8_t { host, own_device, anywhere };
enum class Return : std::uint8_t { when_safe, when_done };

struct End {
  std::uint64_t address;
  Place place;
};

End host_end(const void* memory) { return {reinterpret_cast<std::uint64_t>(memory), Place::host}; }
End device_end(CUdeviceptr address) { return {address, Place::own_device}; }
End any_end(CUdeviceptr address) { return {address, Place::anywhere}; }

using Regions = std::vector<std::shared_ptr<const machine::Region>>;

/// None for pageable memory. Only mappings of virtual memory may follow one another.
Regions regions_of(const machine::MemoryMap& memory, std::uint64_t address, std::size_t bytes) {
  Regions regions{memory.holding(address)};
  if (!regions.back()) return {};
  while (regions.back()->begin + regions.back()->bytes - address < bytes) {
    auto next = memory.holding(regions.back()->begin + regions.back()->bytes);
    require(
        next && next->kind == machine::Region::Kind::mapped && regions.back()->kind == next->kind,
        "the range runs past the end of its allocation");
    regions.push_back(std::move(next));
  }
  return regions;
}

Regions checked_regions(const Call& call, const CUstream_st& stream, End end, std::size_t bytes) {
  require(end.address != 0, "the address is null");
  Regions regions = regions_of(call.driver.memory, end.address, bytes);
  const bool is_on_host = regions.empty() || regions.front()->devices == machine::every_device;
  if (end.place == Place::host) require(is_on_host, "the host address is in device memory");
  if (end.place == Place::own_device) {
    require(!regions.empty(), "the address is not in device memory");
    call.expect((regions.front()->devices & stream.context->devices) != 0,
                "the memory belongs to another context");
  }
  return regions;
}

/// Virtual memory can be unmapped under queued work.
void require_still_there(const machine::MemoryMap& memory, const Regions& regions) {
  for (const auto& region : regions) {
    if (!memory.holding(region->begin)) {
      throw Failure{CUDA_ERROR_ILLEGAL_ADDRESS,
                    "a queued copy's memory was unmapped before it ran"};
    }
  }
}

CUresult copy(const char* function, End to, End from, std::size_t bytes, CUstream handle,
              Return returns) {
  return call(function, [&](const Call& call) {
    const CUstream_st stream = call.stream_for_work(handle);
    if (bytes == 0) return;
    Regions held = checked_regions(call, stream, to, bytes);
    const Regions source = checked_regions(call, stream, from, bytes);
    constexpr std::size_t most_staged_bytes = 64U << 10U;
    const bool is_staged = source.empty() && bytes <= most_staged_bytes;
    const bool blocks =
        returns == Return::when_done || held.empty() || (source.empty() && !is_staged);
    held.insert(held.end(), source.begin(), source.end());

    const auto* origin = reinterpret_cast<const char*>(from.address);
    std::string staged(origin, is_staged && !blocks ? bytes : 0);
    const Mark mark =
        call.enqueue(stream, {.action = [=, &memory = call.driver.memory, held = std::move(held),
                                         staged = std::move(staged)] {
                       require_still_there(memory, held);
                       std::memmove(reinterpret_cast<void*>(to.address),
                                    staged.empty() ? origin : staged.data(), bytes);
                     }});
    if (blocks) call.wait(mark);
  });
}

/// On the thread's own default stream, so ahead of all that other streams still hold.
CUresult copy_at_once(const char* function, End to, End from, std::size_t bytes) {
  return call(function, [&](const Call& call) {
    const CUstream_st stream = call.stream(nullptr);
    if (bytes == 0) return;
    for (const End end : {to, from}) {
      call.expect(!checked_regions(call, stream, end, bytes).empty(),
                  "the memory is pageable, so the copy may not be done on return");
    }
    std::memmove(reinterpret_cast<void*>(to.address), reinterpret_cast<const void*>(from.address),
                 bytes);
  });
}

/// One side of a rectangular copy.
struct Box {
  End corner;
  std::size_t row_bytes;
  std::size_t plane_bytes;

  [[nodiscard]] std::uint64_t row(std::size_t y, std::size_t z) const {
    return corner.address + (z * plane_bytes) + (y * row_bytes);
  }
};

Box box_of(CUmemorytype type, const void* host, CUdeviceptr device,
           std::array<std::size_t, 3> origin, std::size_t row_bytes, std::size_t rows) {
  if (type == CU_MEMORYTYPE_ARRAY)
    throw Failure{CUDA_ERROR_NOT_SUPPORTED, "the virtual GPU has no arrays"};
  Box box{type == CU_MEMORYTYPE_HOST ? host_end(host) : any_end(device), row_bytes,
          row_bytes * rows};
  if (type == CU_MEMORYTYPE_DEVICE) box.corner = device_end(device);
  box.corner.address = box.row(origin[1], origin[2]) + origin[0];
  return box;
}

CUresult copy_box(const char* function, const CUDA_MEMCPY3D& what) {
  return call(function, [&](const Call& call) {
    const CUstream_st stream = call.stream(nullptr);
    if (what.WidthInBytes == 0 || what.Height == 0 || what.Depth == 0) return;
    const Box to = box_of(what.dstMemoryType, what.dstHost, what.dstDevice,
                          {what.dstXInBytes, what.dstY, what.dstZ}, what.dstPitch, what.dstHeight);
    const Box from =
        box_of(what.srcMemoryType, what.srcHost, what.srcDevice,
               {what.srcXInBytes, what.srcY, what.srcZ}, what.srcPitch, what.srcHeight);
    const auto regions = [&](const Box& box) {
      const std::uint64_t end = box.row(what.Height - 1, what.Depth - 1) + what.WidthInBytes;
      return checked_regions(call, stream, box.corner, end - box.corner.address);
    };
    call.wait(call.enqueue(stream, {.action = [=, held = std::pair(regions(to), regions(from))] {
                             for (std::size_t z = 0; z < what.Depth; ++z) {
                               for (std::size_t y = 0; y < what.Height; ++y) {
                                 std::memmove(reinterpret_cast<void*>(to.row(y, z)),
                                              reinterpret_cast<const void*>(from.row(y, z)),
                                              what.WidthInBytes);
                               }
                             }
                           }}));
  });
}

CUresult copy_rectangle(const char* function, const CUDA_MEMCPY2D& what) {
  return copy_box(function, {what.srcXInBytes,
                             what.srcY,
                             0,
                             0,
                             what.srcMemoryType,
                             what.srcHost,
                             what.srcDevice,
                             what.srcArray,
                             nullptr,
                             what.srcPitch,
                             0,
                             what.dstXInBytes,
                             what.dstY,
                             0,
                             0,
                             what.dstMemoryType,
                             what.dstHost,
                             what.dstDevice,
                             what.dstArray,
                             nullptr,
                             what.dstPitch,
                             0,
                             what.WidthInBytes,
                             what.Height,
                             1});
}

CUresult fill(const char* function, CUdeviceptr address, unsigned char value, std::size_t bytes,
              CUstream handle) {
  return call(function, [&](const Call& call) {
    const CUstream_st stream = call.stream_for_work(handle);
    if (bytes == 0) return;
    call.enqueue(stream,
                 {.action = [=, &memory = call.driver.memory,
                             held = checked_regions(call, stream, device_end(address), bytes)] {
                   require_still_there(memory, held);
                   std::memset(reinterpret_cast<void*>(address), value, bytes);
                 }});
  });
}

}  // namespace

extern "C" {

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  return copy(__func__, any_end(to), any_end(from), bytes, nullptr, Return::when_done);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
  return copy(__func__, device_end(to), host_end(from), bytes, nullptr, Return::when_done);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
  return copy(__func__, host_end(to), device_end(from), bytes, nullptr, Return::when_done);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  return copy(__func__, device_end(to), device_end(from), bytes, nullptr, Return::when_safe);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  return copy(__func__, device_end(to), host_end(from), bytes, stream, Return::when_safe);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return copy(__func__, host_end(to), device_end(from), bytes, stream, Return::when_safe);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return copy(__func__, device_end(to), device_end(from), bytes, stream, Return::when_safe);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext /*to_context*/, CUdeviceptr from,
                           CUcontext /*from_context*/, std::size_t bytes, CUstream stream) {
  return copy(__func__, any_end(to), any_end(from), bytes, stream, Return::when_safe);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) { return copy_rectangle(__func__, *copy); }
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return copy_rectangle(__func__, *copy); }
CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) { return copy_box(__func__, *copy); }

CUresult cuMemcpyHtoD_v2_ptds(CUdeviceptr to, const void* from, std::size_t bytes) {
  return copy_at_once(__func__, device_end(to), host_end(from), bytes);
}

CUresult cuMemcpyDtoH_v2_ptds(void* to, CUdeviceptr from, std::size_t bytes) {
  return copy_at_once(__func__, host_end(to), device_end(from), bytes);
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, std::size_t bytes) {
  return fill(__func__, address, value, bytes, nullptr);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t bytes,
                         CUstream stream) {
  return fill(__func__, address, value, bytes, stream);
}

}  // extern "C"

}  // namespace virtual_gpu::driver
