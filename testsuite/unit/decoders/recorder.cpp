#include "testsuite/unit/decoders/recorder.hpp"

#include "runtime/frontends/gcc/decoder.hpp"
#include "testsuite/unit/decoders/variables.h"

namespace ferry::test {
namespace {

Recorder* recorder = nullptr;

void record_gcc(gcc::Language language, gcc::Directive directive, const gcc::MapList& maps) {
  recorder->construct = {};
  gcc::decode(recorder->device, maps, language, directive, recorder->construct);
  recorder->directives.emplace_back(recorder->construct, recorder->variables);
}

void record_clang(clang::Directive directive, const clang::MapArrays& maps) {
  recorder->construct = {};
  clang::Decoder(directive, recorder->memory, recorder->construct).decode(maps);
  recorder->directives.emplace_back(recorder->construct, recorder->variables);
}

}  // namespace

Recorder::Recorder() { recorder = this; }
Recorder::~Recorder() { recorder = nullptr; }

#define GCC_ARRAYS \
  std::size_t count, void **addresses, const std::size_t *sizes, const std::uint16_t *kinds
#define RECORD_GCC(language, directive) \
  record_gcc(gcc::Language::language, gcc::Directive::directive, {count, addresses, sizes, kinds})
#define CLANG_DATA_DIRECTIVE(entry_point, directive)                                      \
  void entry_point(void*, std::int64_t, std::uint32_t count, void** bases, void** begins, \
                   const std::uint64_t* sizes, const std::uint64_t* types, void** names,  \
                   const clang::Mapper* mappers) {                                        \
    record_clang(clang::Directive::directive,                                             \
                 {count, bases, begins, sizes, types, names, mappers});                   \
  }

// Each declares the parameters up to the last that it needs.
extern "C" {

void name_variable(const char* name, const void* address, std::size_t bytes) {
  recorder->variables.push_back({name, HostRange::of(address, bytes)});
}

// NOLINTNEXTLINE(readability-identifier-naming): gfortran adds the underscore.
void name_descriptor_(const void* descriptor) {
  constexpr std::size_t bytes_for_rank_one = 64;
  name_variable("descriptor", descriptor, bytes_for_rank_one);
}

void GOACC_parallel_keyed(int, void*, GCC_ARRAYS, ...) { RECORD_GCC(openacc, compute); }
void GOACC_data_start(int, GCC_ARRAYS) { RECORD_GCC(openacc, data_region); }
void GOACC_data_end() {}
void GOACC_enter_data(int, GCC_ARRAYS, ...) { RECORD_GCC(openacc, enter_data); }
void GOACC_exit_data(int, GCC_ARRAYS, ...) { RECORD_GCC(openacc, exit_data); }
void GOACC_update(int, GCC_ARRAYS, ...) { RECORD_GCC(openacc, update); }

void GOMP_target_ext(int, void*, GCC_ARRAYS) { RECORD_GCC(openmp, compute); }
void GOMP_target_data_ext(int, GCC_ARRAYS) { RECORD_GCC(openmp, data_region); }
void GOMP_target_end_data() {}
void GOMP_target_update_ext(int, GCC_ARRAYS) { RECORD_GCC(openmp, update); }
void GOMP_target_enter_exit_data(int, GCC_ARRAYS, unsigned flags) {
  constexpr unsigned exits = 2;
  if ((flags & exits) != 0) return RECORD_GCC(openmp, exit_data);
  RECORD_GCC(openmp, enter_data);
}

CLANG_DATA_DIRECTIVE(__tgt_target_data_begin_mapper, begin)
CLANG_DATA_DIRECTIVE(__tgt_target_data_end_mapper, end)
CLANG_DATA_DIRECTIVE(__tgt_target_data_update_mapper, update)

int __tgt_target_kernel(void*, std::int64_t, std::int32_t, std::int32_t, void*,
                        const clang::KernelArguments* arguments) {
  record_clang(clang::Directive::compute, arguments->maps());
  return 0;
}

std::size_t __tgt_mapper_num_components(const clang::Decoder* decoder) {
  return decoder->component_count();
}

void __tgt_push_mapper_component(clang::Decoder* decoder, void* base, void* begin,
                                 std::uint64_t size, std::uint64_t type, const char* name) {
  decoder->add_component({host_address(base), HostRange::of(begin, size), type, name});
}

}  // extern "C"

}  // namespace ferry::test
