// The device memory routines that other frontends build on.
#pragma once

#include <cstddef>

extern "C" {
void* omp_target_alloc(std::size_t bytes, int number) noexcept;
void omp_target_free(void* memory, int number) noexcept;
int omp_target_memcpy(void* to, const void* from, std::size_t bytes, std::size_t to_offset,
                      std::size_t from_offset, int to_number, int from_number) noexcept;
int omp_target_memcpy_rect(void* to, const void* from, std::size_t element_bytes, int rank,
                           const std::size_t* volume_extents, const std::size_t* to_offsets,
                           const std::size_t* from_offsets, const std::size_t* to_extents,
                           const std::size_t* from_extents, int to_number,
                           int from_number) noexcept;
void* omp_target_memset(void* memory, int value, std::size_t bytes, int number) noexcept;
}
