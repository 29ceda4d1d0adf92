#include "runtime/frontends/openmp/interop.hpp"

#include <openacc.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <set>
#include <utility>

#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openmp/fortran_string.hpp"

namespace ferry::omp {

/// The values of omp_interop_fr_t.
enum class Runtime : std::uint8_t { none = 0, cuda = 1, cuda_driver = 2 };

struct Interop {
  int device_number;
  Runtime runtime = Runtime::none;
  int cuda_device = 0;
  void* context = nullptr;
  /// The queue's number means nothing if the stream is null.
  void* stream = nullptr;
  int queue = 0;
};

namespace {

/// The values of omp_interop_rc_t.
enum Result : std::int8_t {
  no_value = 1,
  success = 0,
  empty = -1,
  out_of_range = -2,
  is_int = -3,
  is_pointer = -4,
  is_string = -5,
  other = -6
};

/// By the values of omp_interop_property_t, from -1 down.
constexpr std::array property_names{"fr_id",       "fr_name",        "vendor",
                                    "vendor_name", "device_num",     "platform",
                                    "device",      "device_context", "targetsync"};

constexpr int device_number_property = -5;
bool is_property(int property) {
  return property < 0 && property >= -static_cast<int>(property_names.size());
}

struct Value {
  /// One of the three types, or why there is no value.
  Result type;
  std::intptr_t word = 0;
  const char* type_name = "N/A";
};

Value of_int(int value, const char* type_name = "int") { return {is_int, value, type_name}; }
Value of_pointer(const void* value, const char* type_name, Result type = is_pointer) {
  return {type, reinterpret_cast<std::intptr_t>(value), type_name};
}
Value of_string(const char* value) { return of_pointer(value, "const char *", is_string); }

Value value_of(const Interop* interop, int property) {
  constexpr int vendor_nvidia = 11;
  if (!is_property(property)) return {out_of_range, 0, nullptr};
  if (interop == nullptr) return {empty, 0, nullptr};
  if (interop->runtime == Runtime::none) {
    return property == device_number_property ? of_int(interop->device_number) : Value{no_value};
  }
  const bool driver = interop->runtime == Runtime::cuda_driver;
  const std::array<Value, property_names.size()> values{
      of_int(static_cast<int>(interop->runtime), "omp_interop_fr_t"),
      of_string(driver ? "cuda_driver" : "cuda"),
      of_int(vendor_nvidia),
      of_string("nvidia"),
      of_int(interop->device_number),
      Value{no_value},
      of_int(interop->cuda_device, driver ? "CUdevice" : "int"),
      driver ? of_pointer(interop->context, "CUcontext") : Value{no_value},
      interop->stream == nullptr
          ? Value{no_value}
          : of_pointer(interop->stream, driver ? "CUstream" : "cudaStream_t")};
  return values.at(static_cast<std::size_t>(-property - 1));
}

std::intptr_t read(const Interop* interop, int property, Result type, int* result) {
  const Value value = value_of(interop, property);
  if (result != nullptr) *result = value.type == type ? success : value.type;
  return value.type == type ? value.word : 0;
}

/// Numbers for the objects' queues, below those of the target tasks, and used again when free.
class QueueNumbers {
 public:
  int take() {
    const std::lock_guard lock(mutex_);
    int number = first_interop_queue;
    while (!taken_.insert(number).second) --number;
    return number;
  }
  void give_back(int number) {
    const std::lock_guard lock(mutex_);
    taken_.erase(number);
  }

 private:
  std::mutex mutex_;
  std::set<int> taken_;
};

QueueNumbers& queue_numbers() {
  static auto* const numbers = new QueueNumbers;
  return *numbers;
}

}  // namespace

Interop* make_interop(Device* device, bool has_stream, const std::vector<int>& preferred) {
  if (device == nullptr) return nullptr;
  if (device->info().openacc_type != acc_device_nvidia) return new Interop{device->number()};
  const Backend& backend = device->backend();
  constexpr std::array known{static_cast<int>(Runtime::cuda),
                             static_cast<int>(Runtime::cuda_driver)};
  const auto chosen = std::ranges::find_first_of(preferred, known);
  Interop interop{
      .device_number = device->number(),
      .runtime = chosen == preferred.end() ? Runtime::cuda : static_cast<Runtime>(*chosen),
      .cuda_device = *static_cast<int*>(backend.native_device()),
      .context = backend.native_context()};
  if (has_stream) {
    interop.queue = queue_numbers().take();
    interop.stream = device->queues().native_queue(interop.queue);
  }
  return new Interop(interop);
}

void use_interop(const Interop* interop) {
  if (interop == nullptr || interop->stream == nullptr) return;
  if (Device* device = platform().open_device(interop->device_number))
    device->queues().wait(interop->queue);
}

void destroy_interop(Interop*& interop) {
  use_interop(interop);
  if (interop != nullptr && interop->stream != nullptr) queue_numbers().give_back(interop->queue);
  delete std::exchange(interop, nullptr);
}

}  // namespace ferry::omp

using namespace ferry::omp;  // NOLINT(google-build-using-namespace): the entry points are global.

extern "C" {

int omp_get_num_interop_properties(const Interop* /*interop*/) noexcept { return 0; }

std::intptr_t omp_get_interop_int(const Interop* interop, int property, int* result) noexcept {
  return read(interop, property, is_int, result);
}

void* omp_get_interop_ptr(const Interop* interop, int property, int* result) noexcept {
  return reinterpret_cast<void*>(read(interop, property, is_pointer, result));
}

const char* omp_get_interop_str(const Interop* interop, int property, int* result) noexcept {
  return reinterpret_cast<const char*>(read(interop, property, is_string, result));
}

const char* omp_get_interop_name(const Interop* /*interop*/, int property) noexcept {
  return is_property(property) ? property_names[static_cast<std::size_t>(-property - 1)] : nullptr;
}

const char* omp_get_interop_type_desc(const Interop* interop, int property) noexcept {
  return value_of(interop, property).type_name;
}

const char* omp_get_interop_rc_desc(const Interop* /*interop*/, int result) noexcept {
  static constexpr std::array descriptions{"the property has no value",
                                           "success",
                                           "the object is omp_interop_none",
                                           "there is no such property",
                                           "the property is an integer: use omp_get_interop_int",
                                           "the property is a pointer: use omp_get_interop_ptr",
                                           "the property is a string: use omp_get_interop_str",
                                           "the property could not be read"};
  if (result > no_value || result < other) return nullptr;
  return descriptions[static_cast<std::size_t>(no_value - result)];
}

void omp_get_interop_str_(const char** string, std::size_t* length, const Interop* interop,
                          int property, int* result) noexcept {
  return_string(string, length, omp_get_interop_str(interop, property, result));
}
void omp_get_interop_name_(const char** string, std::size_t* length, const Interop* interop,
                           int property) noexcept {
  return_string(string, length, omp_get_interop_name(interop, property));
}
void omp_get_interop_type_desc_(const char** string, std::size_t* length, const Interop* interop,
                                int property) noexcept {
  return_string(string, length, omp_get_interop_type_desc(interop, property));
}
void omp_get_interop_rc_desc_(const char** string, std::size_t* length, const Interop* interop,
                              int result) noexcept {
  return_string(string, length, omp_get_interop_rc_desc(interop, result));
}

}  // extern "C"
