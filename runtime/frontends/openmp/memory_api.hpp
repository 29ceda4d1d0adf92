// The device memory routines that other frontends build on.
#pragma once

#include <cstddef>

extern "C" {
void* omp_target_alloc(std::size_t bytes, int number) noexcept;
void omp_target_free(void* memory, int number) noexcept;
}
