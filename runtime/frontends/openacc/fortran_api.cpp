// The OpenACC routines as gfortran calls them, through GCC's `openacc` module or Ferry's. Arguments
// come by reference, and a default logical is a 32-bit 0 or 1.
#include <openacc.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/error.hpp"
#include "runtime/frontends/abi/gfortran_descriptor.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

using fortran::Descriptor;

std::size_t size_of(const Descriptor& array) {
  if (array.data == nullptr) return 0;
  std::int64_t elements = 1;
  bool contiguous = true;
  for (const auto& [stride, lower, upper] : array.dimensions()) {
    if (upper < lower) return 0;
    contiguous &= upper == lower || stride == elements;
    elements *= upper - lower + 1;
  }
  if (!contiguous) throw Error("the array is not contiguous; pass a section without gaps");
  return static_cast<std::size_t>(elements) * array.element_bytes;
}

std::size_t size_of(const char* name, const Descriptor* array) {
  return fatal_on_error(name, [&] { return size_of(*array); });
}

template <class Integer>
std::size_t size_of(const Integer* bytes) {
  return static_cast<std::size_t>(*bytes);
}

acc_device_t type_of(const int* type) { return static_cast<acc_device_t>(*type); }

int queue_of(const int* optional) { return optional == nullptr ? acc_async_sync : *optional; }
/// An array pointer or allocatable comes as its own descriptor, whose first word is the pointer.
void** pointer_in(const char* name, Descriptor* array) {
  if (array->rank == 0)
    die(name,
        "gfortran does not pass the place of a scalar pointer; use the attach and detach clauses");
  return &array->data;
}

/// The device's descriptor needs the bounds too.
void attach(const char* name, Descriptor* array, int queue) {
  acc_attach_async(pointer_in(name, array), queue);
  const std::size_t bytes = sizeof *array + array->dimensions().size_bytes();
  if (acc_is_present(array, bytes) != 0)
    acc_update_device_async(&array->offset, bytes - sizeof array->data, queue);
}

}  // namespace

#define FERRY_DATA_ROUTINE(routine)                                      \
  void routine##_32_h_(void* data, const std::int32_t* bytes) noexcept { \
    routine(data, size_of(bytes));                                       \
  }                                                                      \
  void routine##_64_h_(void* data, const std::int64_t* bytes) noexcept { \
    routine(data, size_of(bytes));                                       \
  }                                                                      \
  void routine##_array_h_(const Descriptor* array) noexcept {            \
    routine(array->data, size_of(#routine, array));                      \
  }

#define FERRY_QUEUED_DATA_ROUTINE(routine)                                                       \
  FERRY_DATA_ROUTINE(routine)                                                                    \
  void routine##_async_32_h_(void* data, const std::int32_t* bytes, const int* queue) noexcept { \
    routine##_async(data, size_of(bytes), *queue);                                               \
  }                                                                                              \
  void routine##_async_64_h_(void* data, const std::int64_t* bytes, const int* queue) noexcept { \
    routine##_async(data, size_of(bytes), *queue);                                               \
  }                                                                                              \
  void routine##_async_array_h_(const Descriptor* array, const int* queue) noexcept {            \
    routine##_async(array->data, size_of(#routine "_async", array), *queue);                     \
  }

#define FERRY_ATTACHMENT_ROUTINES_FOR(kind)                                               \
  void acc_attach_##kind##_h_(Descriptor* array, const int* queue) noexcept {             \
    attach("acc_attach", array, queue_of(queue));                                         \
  }                                                                                       \
  void acc_detach_##kind##_h_(Descriptor* array, const int* queue) noexcept {             \
    acc_detach_async(pointer_in("acc_detach", array), queue_of(queue));                   \
  }                                                                                       \
  void acc_detach_finalize_##kind##_h_(Descriptor* array, const int* queue) noexcept {    \
    acc_detach_finalize_async(pointer_in("acc_detach_finalize", array), queue_of(queue)); \
  }
#define FERRY_ATTACHMENT_ROUTINES(type) \
  FERRY_ATTACHMENT_ROUTINES_FOR(type##_pointer) FERRY_ATTACHMENT_ROUTINES_FOR(type##_allocatable)
extern "C" {

FERRY_QUEUED_DATA_ROUTINE(acc_copyin)
FERRY_QUEUED_DATA_ROUTINE(acc_create)
FERRY_QUEUED_DATA_ROUTINE(acc_copyout)
FERRY_QUEUED_DATA_ROUTINE(acc_copyout_finalize)
FERRY_QUEUED_DATA_ROUTINE(acc_delete)
FERRY_QUEUED_DATA_ROUTINE(acc_delete_finalize)
FERRY_QUEUED_DATA_ROUTINE(acc_update_device)
FERRY_QUEUED_DATA_ROUTINE(acc_update_self)
FERRY_DATA_ROUTINE(acc_present_or_copyin)
FERRY_DATA_ROUTINE(acc_present_or_create)

int acc_is_present_32_h_(void* data, const std::int32_t* bytes) noexcept {
  return acc_is_present(data, size_of(bytes));
}
int acc_is_present_64_h_(void* data, const std::int64_t* bytes) noexcept {
  return acc_is_present(data, size_of(bytes));
}
int acc_is_present_array_h_(const Descriptor* array) noexcept {
  return acc_is_present(array->data, size_of("acc_is_present", array));
}

FERRY_ATTACHMENT_ROUTINES(i4)
FERRY_ATTACHMENT_ROUTINES(i8)
FERRY_ATTACHMENT_ROUTINES(r4)
FERRY_ATTACHMENT_ROUTINES(r8)
FERRY_ATTACHMENT_ROUTINES(c4)
FERRY_ATTACHMENT_ROUTINES(c8)
FERRY_ATTACHMENT_ROUTINES(l4)

void acc_memcpy_d2d_32_h_(void* to, void* from, const std::int32_t* bytes, const int* to_number,
                          const int* from_number) noexcept {
  acc_memcpy_d2d(to, from, size_of(bytes), *to_number, *from_number);
}
void acc_memcpy_d2d_async_32_h_(void* to, void* from, const std::int32_t* bytes,
                                const int* to_number, const int* from_number,
                                const int* queue) noexcept {
  acc_memcpy_d2d_async(to, from, size_of(bytes), *to_number, *from_number, *queue);
}

void acc_memcpy_d2d_64_h_(void* to, void* from, const std::int64_t* bytes, const int* to_number,
                          const int* from_number) noexcept {
  acc_memcpy_d2d(to, from, size_of(bytes), *to_number, *from_number);
}
void acc_memcpy_d2d_async_64_h_(void* to, void* from, const std::int64_t* bytes,
                                const int* to_number, const int* from_number,
                                const int* queue) noexcept {
  acc_memcpy_d2d_async(to, from, size_of(bytes), *to_number, *from_number, *queue);
}
int acc_get_num_devices_h_(const int* type) noexcept { return acc_get_num_devices(type_of(type)); }
void acc_set_device_type_h_(const int* type) noexcept { acc_set_device_type(type_of(type)); }
int acc_get_device_type_h_() noexcept { return acc_get_device_type(); }
void acc_set_device_num_h_(const int* number, const int* type) noexcept {
  acc_set_device_num(*number, type_of(type));
}
int acc_get_device_num_h_(const int* type) noexcept { return acc_get_device_num(type_of(type)); }
void acc_init_h_(const int* type) noexcept { acc_init(type_of(type)); }
void acc_shutdown_h_(const int* type) noexcept { acc_shutdown(type_of(type)); }
int acc_on_device_h_(const int* type) noexcept { return acc_on_device(*type); }

// These two alone take values.
std::size_t acc_get_property_h_(int number, acc_device_t type,
                                acc_device_property_t property) noexcept {
  return acc_get_property(number, type, property);
}
void acc_get_property_string_h_(int number, acc_device_t type, acc_device_property_t property,
                                char* string, std::size_t length) noexcept {
  const char* value = acc_get_property_string(number, type, property);
  const std::size_t copied = std::string_view(value == nullptr ? "" : value).copy(string, length);
  std::fill(string + copied, string + length, ' ');
}

int acc_async_test_h_(const int* queue) noexcept { return acc_async_test(*queue); }
int acc_async_test_all_h_() noexcept { return acc_async_test_all(); }
int acc_async_test_device_h_(const int* queue, const int* number) noexcept {
  return acc_async_test_device(*queue, *number);
}
int acc_async_test_all_device_h_(const int* number) noexcept {
  return acc_async_test_all_device(*number);
}
void acc_wait_h_(const int* queue) noexcept { acc_wait(*queue); }
void acc_wait_async_h_(const int* awaited, const int* queue) noexcept {
  acc_wait_async(*awaited, *queue);
}
void acc_wait_all_h_() noexcept { acc_wait_all(); }
void acc_wait_all_async_h_(const int* queue) noexcept { acc_wait_all_async(*queue); }

// Fortran counts from 1.
int acc_wait_any_h_(const int* count, int* queues) noexcept {
  const int index = acc_wait_any(*count, queues);
  return index < 0 ? index : index + 1;
}
int acc_wait_any_device_h_(const int* count, int* queues, const int* number) noexcept {
  const int index = acc_wait_any_device(*count, queues, *number);
  return index < 0 ? index : index + 1;
}

}  // extern "C"
