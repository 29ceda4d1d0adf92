// Library calls that read or write the program's data. `ferry cc` has the linker send the program's
// own calls here, with --wrap, so those of libraries and of Ferry are left alone.
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "runtime/check/hooks/next_function.hpp"
#include "runtime/check/mpi/packed_arrays.hpp"
#include "runtime/check/shadow/access.hpp"
#include "runtime/frontends/abi/gfortran_descriptor.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the hooks are global.
using check::Kind;
using check::on_range;

namespace {

/// Row by row, unless it is all one piece.
void on_array(const fortran::Descriptor& array, Kind kind, const void* code) {
  const auto dimensions = array.dimensions();
  const auto span = array.span != 0 ? array.span : static_cast<std::ptrdiff_t>(array.element_bytes);
  std::size_t run = array.element_bytes;
  std::size_t joined = 0;
  std::size_t runs = 1;
  for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
    const bool joins =
        joined == axis && dimensions[axis].stride * span == static_cast<std::ptrdiff_t>(run);
    (joins ? run : runs) *= dimensions[axis].extent();
    joined += joins ? 1 : 0;
  }
  for (std::size_t number = 0; number < runs; ++number) {
    const auto* start = static_cast<const std::byte*>(array.data);
    std::size_t rest = number;
    for (const auto& dimension : dimensions.subspan(joined)) {
      start += static_cast<std::ptrdiff_t>(rest % dimension.extent()) * dimension.stride * span;
      rest /= dimension.extent();
    }
    on_range(start, run, kind, code);
  }
}

}  // namespace

#define FERRY_CALLER __builtin_return_address(0)
// `size` is a kind, which is the number of bytes, or a string's length.
#define FERRY_FORTRAN_TRANSFER(name, Size, kind, bytes)                \
  void __wrap_##name(void* statement, void* data, Size size) {         \
    on_range(data, bytes, kind, FERRY_CALLER);                         \
    FERRY_NEXT(name, void(void*, void*, Size))(statement, data, size); \
  }
#define FERRY_FORTRAN_TRANSFERS(type, Size, bytes)                            \
  FERRY_FORTRAN_TRANSFER(_gfortran_transfer_##type, Size, Kind::write, bytes) \
  FERRY_FORTRAN_TRANSFER(_gfortran_transfer_##type##_write, Size, Kind::read, bytes)

extern "C" {

void* __wrap_memmove(void* to, const void* from, std::size_t bytes) {
  check::on_copy(to, from, bytes, FERRY_CALLER);
  return std::memmove(to, from, bytes);
}

void* __wrap_memset(void* to, int value, std::size_t bytes) {
  on_range(to, bytes, Kind::write, FERRY_CALLER);
  return std::memset(to, value, bytes);
}

[[gnu::alias("__wrap_memmove")]] void* __wrap_memcpy(void* to, const void* from, std::size_t bytes);
[[gnu::alias("__wrap_memmove")]] void* __tsan_memcpy(void* to, const void* from, std::size_t bytes);
[[gnu::alias("__wrap_memmove")]] void* __tsan_memmove(void* to, const void* from,
                                                      std::size_t bytes);
[[gnu::alias("__wrap_memset")]] void* __tsan_memset(void* to, int value, std::size_t bytes);

int __wrap_memcmp(const void* one, const void* other, std::size_t bytes) {
  on_range(one, bytes, Kind::read, FERRY_CALLER);
  on_range(other, bytes, Kind::read, FERRY_CALLER);
  return std::memcmp(one, other, bytes);
}

std::size_t __wrap_fwrite(const void* data, std::size_t size, std::size_t count, std::FILE* file) {
  on_range(data, size * count, Kind::read, FERRY_CALLER);
  return std::fwrite(data, size, count, file);
}

std::size_t __wrap_fread(void* data, std::size_t size, std::size_t count, std::FILE* file) {
  const std::size_t done = std::fread(data, size, count, file);
  on_range(data, size * done, Kind::write, FERRY_CALLER);
  return done;
}

ssize_t __wrap_write(int file, const void* data, std::size_t bytes) {
  on_range(data, bytes, Kind::read, FERRY_CALLER);
  return write(file, data, bytes);
}

ssize_t __wrap_read(int file, void* data, std::size_t bytes) {
  const ssize_t done = read(file, data, bytes);
  if (done > 0) on_range(data, static_cast<std::size_t>(done), Kind::write, FERRY_CALLER);
  return done;
}

// std::ostream::write and std::istream::read.
void* __wrap__ZNSo5writeEPKcl(void* stream, const char* data, std::size_t bytes) {
  on_range(data, bytes, Kind::read, FERRY_CALLER);
  return FERRY_NEXT(_ZNSo5writeEPKcl, void*(void*, const char*, std::size_t))(stream, data, bytes);
}

void* __wrap__ZNSi4readEPcl(void* stream, char* data, std::size_t bytes) {
  on_range(data, bytes, Kind::write, FERRY_CALLER);
  return FERRY_NEXT(_ZNSi4readEPcl, void*(void*, char*, std::size_t))(stream, data, bytes);
}

FERRY_FORTRAN_TRANSFERS(integer, unsigned, size)
FERRY_FORTRAN_TRANSFERS(logical, unsigned, size)
FERRY_FORTRAN_TRANSFERS(real, unsigned, size)
FERRY_FORTRAN_TRANSFERS(complex, unsigned, std::size_t{2} * size)
FERRY_FORTRAN_TRANSFERS(character, std::size_t, size)

void __wrap__gfortran_transfer_array(void* statement, fortran::Descriptor* array, int kind,
                                     std::size_t length) {
  on_array(*array, Kind::write, FERRY_CALLER);
  FERRY_NEXT(_gfortran_transfer_array, decltype(__wrap__gfortran_transfer_array))(statement, array,
                                                                                  kind, length);
}

void __wrap__gfortran_transfer_array_write(void* statement, fortran::Descriptor* array, int kind,
                                           std::size_t length) {
  on_array(*array, Kind::read, FERRY_CALLER);
  FERRY_NEXT(_gfortran_transfer_array_write, decltype(__wrap__gfortran_transfer_array))(
      statement, array, kind, length);
}

void* __wrap__gfortran_internal_pack(fortran::Descriptor* array) {
  void* copy = FERRY_NEXT(_gfortran_internal_pack, void*(fortran::Descriptor*))(array);
  if (copy != array->data && !check::thread.in_kernel) check::on_packed(*array, host_address(copy));
  return copy;
}

}  // extern "C"
