// What the CUDA driver itself takes for launches, allocations, copies and a spill to the host. No
// runtime can go below these times.
// usage: floor CUBIN       WORKLOADS_SHRINK=N divides sizes and repeat counts by N
#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "clock.h"
#include "cuda-driver.h"

namespace {

constexpr size_t kib = 1024, mib = 1024 * kib;
constexpr size_t block_threads = 256;
constexpr size_t chunk_bytes = 2 * mib;
constexpr size_t most_copying_threads = 8;

long shrink = 1;
size_t large_bytes = 0;
CUdevice device = 0;
CUcontext context = nullptr;
CUmodule module = nullptr;
CUstream stream = nullptr;

void print(const std::string& name, double seconds, size_t bytes = 0) {
  printf("%-56s %12.2f us", name.c_str(), 1e6 * seconds);
  if (bytes != 0) printf(" %7.1f GB/s", bytes / seconds / 1e9);
  puts("");
  fflush(stdout);
}

template <class Work>
void time_once(const std::string& name, Work work, size_t bytes = 0) {
  const double start = now();
  work();
  print(name, now() - start, bytes);
}

/// The median of three runs after a warm-up. `end` is part of each run.
template <class Work, class End = void (*)()>
void time_each(
    const std::string& name, long repeats, Work work, size_t bytes = 0, End end = [] {}) {
  repeats = std::max(1L, repeats / shrink);
  work();
  end();
  std::array<double, 3> times{};
  for (double& time : times) {
    const double start = now();
    for (long index = 0; index < repeats; ++index) work();
    end();
    time = (now() - start) / repeats;
  }
  std::ranges::sort(times);
  print(name, times[1], bytes);
}

void finish() { DRIVER(cuStreamSynchronize, stream); }

CUfunction kernel(const char* name) {
  CUfunction function = nullptr;
  DRIVER(cuModuleGetFunction, &function, module, name);
  return function;
}

template <class... Parameters>
void launch(CUfunction function, size_t elements, Parameters... values) {
  void* parameters[] = {static_cast<void*>(&values)...};
  DRIVER(cuLaunchKernel, function, elements / block_threads, 1, 1, block_threads, 1, 1, 0, stream,
         parameters, nullptr);
}

CUdeviceptr zeroed_on_device(size_t bytes) {
  CUdeviceptr memory = 0;
  DRIVER(cuMemAlloc, &memory, bytes);
  DRIVER(cuMemsetD8Async, memory, 0, bytes, stream);
  finish();
  return memory;
}

char* pinned(size_t bytes) {
  void* memory = nullptr;
  DRIVER(cuMemHostAlloc, &memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
  return static_cast<char*>(memory);
}

void start_driver(const char* cubin) {
  time_once("cuInit", [] { DRIVER(cuInit, 0); });
  time_once("the primary context", [] {
    DRIVER(cuDeviceGet, &device, 0);
    DRIVER(cuDevicePrimaryCtxRetain, &context, device);
    DRIVER(cuCtxSetCurrent, context);
  });
  DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  DRIVER(cuModuleLoad, &module, cubin);
}

/// -1 if the driver does not know it.
int attribute(CUdevice_attribute which) {
  int value = 0;
  return TRY_DRIVER(cuDeviceGetAttribute, &value, which, device) == CUDA_SUCCESS ? value : -1;
}

void describe_device() {
  printf("pageable access %d, virtual memory %d, host NUMA node %d, copy engines %d, pinning %d\n",
         attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS),
         attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED),
         attribute(CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID),
         attribute(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT),
         attribute(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED));
}

void time_launches() {
  constexpr size_t elements = 4 * block_threads;
  const struct {
    CUdeviceptr values;
    double amount;
  } table{zeroed_on_device(elements * sizeof(double)), 1};
  const CUdeviceptr device_table = zeroed_on_device(sizeof table);
  char* pinned_table = pinned(sizeof table + sizeof(double));
  std::memcpy(pinned_table, &table, sizeof table);
  CUfunction add = kernel("add"), add_from_table = kernel("add_from_table");
  CUevent event = nullptr;
  DRIVER(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);

  const auto by_value = [&] { launch(add, elements, table.values, table.amount); };
  const auto after_copy = [&](const void* source) {
    DRIVER(cuMemcpyHtoDAsync, device_table, source, sizeof table, stream);
    launch(add_from_table, elements, device_table);
  };
  const auto waited = [](const std::string& how, auto work) {
    time_each("launch and wait, " + how, 2000, [&] { work(), finish(); });
  };
  const auto queued = [](const std::string& how, auto work) {
    time_each("queued launch, " + how, 3000, work, 0, finish);
  };
  waited("arguments by value", by_value);
  waited("arguments in pinned memory", [&] { launch(add_from_table, elements, pinned_table); });
  waited("arguments copied from pinned memory", [&] { after_copy(pinned_table); });
  waited("arguments copied from pageable memory", [&] { after_copy(&table); });
  waited("arguments copied, 8 bytes copied back", [&] {
    after_copy(pinned_table);
    DRIVER(cuMemcpyDtoHAsync, pinned_table + sizeof table, table.values, sizeof(double), stream);
  });
  queued("arguments by value", by_value);
  queued("arguments copied from pinned memory", [&] { after_copy(pinned_table); });
  queued("with a host function", [&] {
    by_value();
    DRIVER(cuLaunchHostFunc, stream, [](void*) {}, nullptr);
  });
  queued("with an event", [&] {
    by_value();
    DRIVER(cuEventRecord, event, stream);
  });
}

void time_allocations() {
  CUdeviceptr memory = 0;
  const auto allocate_and_free = [&](size_t bytes) {
    DRIVER(cuMemAlloc, &memory, bytes);
    DRIVER(cuMemFree, memory);
  };
  time_each("allocate and free 64 bytes", 500, [&] { allocate_and_free(64); });
  time_each("allocate and free 16 MiB", 100, [&] { allocate_and_free(16 * mib); });
  time_each("allocate and free 16 MiB in a stream", 100, [&] {
    DRIVER(cuMemAllocAsync, &memory, 16 * mib, stream);
    DRIVER(cuMemFreeAsync, memory, stream);
  });
}

void time_small_copies() {
  std::array<char, 4 * kib> pageable{};
  char* locked = pinned(pageable.size());
  const CUdeviceptr memory = zeroed_on_device(pageable.size());
  time_each("4 KiB there and back, pageable", 2000, [&] {
    DRIVER(cuMemcpyHtoD, memory, pageable.data(), pageable.size());
    DRIVER(cuMemcpyDtoH, pageable.data(), memory, pageable.size());
  });
  time_each("4 KiB there and back, pinned, with one wait", 2000, [&] {
    DRIVER(cuMemcpyHtoDAsync, memory, locked, pageable.size(), stream);
    DRIVER(cuMemcpyDtoHAsync, locked, memory, pageable.size(), stream);
    finish();
  });
}

/// One thread's pipeline between pageable memory and the device, through two pinned chunks.
class Stager {
 public:
  Stager() : chunks_(pinned(2 * chunk_bytes)) {
    DRIVER(cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
    for (CUevent& event : copied_) DRIVER(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  }

  void upload(char* host, CUdeviceptr memory, size_t count) {
    for (size_t index = 0; index < count; ++index) {
      DRIVER(cuEventSynchronize, copied_[index % 2]);
      std::memcpy(chunk(index), host + index * chunk_bytes, chunk_bytes);
      DRIVER(cuMemcpyHtoDAsync, memory + index * chunk_bytes, chunk(index), chunk_bytes, stream_);
      DRIVER(cuEventRecord, copied_[index % 2], stream_);
    }
    DRIVER(cuStreamSynchronize, stream_);
  }

  void download(char* host, CUdeviceptr memory, size_t count) {
    const auto fetch = [&](size_t index) {
      DRIVER(cuMemcpyDtoHAsync, chunk(index), memory + index * chunk_bytes, chunk_bytes, stream_);
      DRIVER(cuEventRecord, copied_[index % 2], stream_);
    };
    fetch(0);
    for (size_t index = 0; index < count; ++index) {
      if (index + 1 < count) fetch(index + 1);
      DRIVER(cuEventSynchronize, copied_[index % 2]);
      std::memcpy(host + index * chunk_bytes, chunk(index), chunk_bytes);
    }
  }

 private:
  char* chunk(size_t index) { return chunks_ + index % 2 * chunk_bytes; }

  char* chunks_;
  CUstream stream_ = nullptr;
  std::array<CUevent, 2> copied_{};
};

void time_staged_copies(char* host, CUdeviceptr memory) {
  std::array<Stager, most_copying_threads> stagers;
  for (size_t count = 1; count <= stagers.size(); count *= 2) {
    const auto in_threads = [&](auto copy) {
      const size_t share = large_bytes / count;
      std::vector<std::jthread> threads;
      for (size_t index = 0; index < count; ++index) {
        threads.emplace_back([&, index] {
          DRIVER(cuCtxSetCurrent, context);
          (stagers[index].*copy)(host + index * share, memory + index * share, share / chunk_bytes);
        });
      }
    };
    const std::string how = ", staged in chunks of 2 MiB, threads: " + std::to_string(count);
    time_each("large upload" + how, 3, [&] { in_threads(&Stager::upload); }, large_bytes);
    time_each("large download" + how, 3, [&] { in_threads(&Stager::download); }, large_bytes);
  }
}

void time_large_copies() {
  const size_t bytes = large_bytes;
  printf("large means %zu MiB\n", bytes / mib);
  const CUdeviceptr memory = zeroed_on_device(bytes);
  std::vector<char> pageable(bytes, 1);
  char* locked = nullptr;
  time_once("large pinned allocation", [&] { locked = pinned(bytes); }, bytes);
  std::memset(locked, 1, bytes);
  for (char* host : {pageable.data(), locked}) {
    const std::string kind = host == locked ? "pinned" : "pageable";
    time_each(
        "large upload, " + kind, 3, [&] { DRIVER(cuMemcpyHtoD, memory, host, bytes); }, bytes);
    time_each(
        "large download, " + kind, 3, [&] { DRIVER(cuMemcpyDtoH, host, memory, bytes); }, bytes);
  }
  const auto pinned_meanwhile = [&] {
    DRIVER(cuMemHostRegister, pageable.data(), bytes, 0);
    DRIVER(cuMemcpyHtoD, memory, pageable.data(), bytes);
    DRIVER(cuMemHostUnregister, pageable.data());
  };
  time_each("large upload, pinned for the copy", 2, pinned_meanwhile, bytes);
  time_staged_copies(pageable.data(), memory);
}

void time_triad() {
  const size_t bytes = 2 * large_bytes;
  const CUdeviceptr a = zeroed_on_device(bytes), b = zeroed_on_device(bytes),
                    c = zeroed_on_device(bytes);
  CUfunction triad = kernel("triad");
  const auto run = [&] { launch(triad, bytes / sizeof(double), a, b, c), finish(); };
  time_each("triad", 20, run, 3 * bytes);
}

CUresult create_memory(CUmemGenericAllocationHandle& handle, CUmemLocationType place) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {place, 0};
  size_t page = 0;
  const CUresult result = TRY_DRIVER(cuMemGetAllocationGranularity, &page, &properties,
                                     CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  if (result != CUDA_SUCCESS) return result;
  printf("pages on the %s have %zu KiB\n", place == CU_MEM_LOCATION_TYPE_DEVICE ? "device" : "host",
         page / kib);
  return TRY_DRIVER(cuMemCreate, &handle, large_bytes, &properties, 0);
}

void map(CUdeviceptr address, CUmemGenericAllocationHandle handle) {
  const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, 0},
                               CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  DRIVER(cuMemMap, address, large_bytes, 0, handle, 0);
  DRIVER(cuMemSetAccess, address, large_bytes, &access, 1);
}

/// Data moves to the host and keeps its device address. Returns whether it kept its value too.
bool time_spill() {
  const size_t bytes = large_bytes;
  CUdeviceptr data = 0, spare = 0;
  for (CUdeviceptr* address : {&data, &spare}) DRIVER(cuMemAddressReserve, address, bytes, 0, 0, 0);
  CUmemGenericAllocationHandle on_device = 0, on_host = 0;
  time_once("spill: create and map large device memory", [&] {
    check_driver(create_memory(on_device, CU_MEM_LOCATION_TYPE_DEVICE), "cuMemCreate");
    map(data, on_device);
  });
  const auto add_one = [&] { launch(kernel("add"), bytes / sizeof(double), data, 1.0), finish(); };
  DRIVER(cuMemsetD8Async, data, 0, bytes, stream);
  add_one();

  const double start = now();
  if (const CUresult refusal = create_memory(on_host, CU_MEM_LOCATION_TYPE_HOST_NUMA)) {
    printf("spill: this driver maps no host memory, with CUDA error %d\n", refusal);
    return true;
  }
  print("spill: create large host memory", now() - start);
  time_once("spill: map it", [&] { map(spare, on_host); });
  const auto copy = [&] { DRIVER(cuMemcpyDtoDAsync, spare, data, bytes, stream), finish(); };
  time_once("spill: copy", copy, bytes);
  time_once("spill: move it to the data's address", [&] {
    for (const CUdeviceptr address : {data, spare}) DRIVER(cuMemUnmap, address, bytes);
    map(data, on_host);
  });
  time_once("spill: a kernel on the spilled data", add_one, 2 * bytes);
  double value = 0;
  DRIVER(cuMemcpyDtoH, &value, data + 100 * sizeof value, sizeof value);
  if (value != 2) printf("spill: WRONG: got %g, wanted 2\n", value);
  return value == 2;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: floor CUBIN\n", stderr);
    return 2;
  }
  if (const char* divisor = getenv("WORKLOADS_SHRINK")) shrink = std::max(1L, atol(divisor));
  constexpr size_t chunk_for_each_thread = most_copying_threads * chunk_bytes;
  large_bytes =
      std::max<size_t>(1, 256 * mib / shrink / chunk_for_each_thread) * chunk_for_each_thread;
  start_driver(argv[1]);
  describe_device();
  time_launches();
  time_allocations();
  time_small_copies();
  time_large_copies();
  time_triad();
  return time_spill() ? 0 : 1;
}
