// What Clang 20 to 22 have added, against LLVM 22's installed headers.
#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/Frontend/OpenMP/OMPConstants.h>
#include <llvm/Frontend/OpenMP/OMPDeviceConstants.h>

#include <cstddef>

#include "runtime/frontends/llvm/abi.hpp"

// Compiling is the test: these headers cannot share a program with LLVM 19's.
namespace {

using Ours = ferry::clang::LongEntry;
using Theirs = llvm::offloading::EntryTy;

static_assert(sizeof(Ours) == sizeof(Theirs));
static_assert(offsetof(Ours, version) == offsetof(Theirs, Version));
static_assert(offsetof(Ours, language) == offsetof(Theirs, Kind));
static_assert(offsetof(Ours, flags) == offsetof(Theirs, Flags));
static_assert(offsetof(Ours, address) == offsetof(Theirs, Address));
static_assert(offsetof(Ours, name) == offsetof(Theirs, SymbolName));
static_assert(offsetof(Ours, size) == offsetof(Theirs, Size));
static_assert(offsetof(Ours, data) == offsetof(Theirs, Data));

static_assert(ferry::clang::map_bit::attach ==
              static_cast<std::uint64_t>(llvm::omp::OpenMPOffloadMappingFlags::OMP_MAP_ATTACH));
static_assert(ferry::clang::kernel_arguments_version == OMP_KERNEL_ARG_VERSION);
static_assert(static_cast<int>(ferry::clang::ExecutionMode::spmd_without_loop) ==
              llvm::omp::OMP_TGT_EXEC_MODE_SPMD_NO_LOOP);

}  // namespace
