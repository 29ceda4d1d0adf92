// Ferry declares the compiler's constants itself; LLVM's installed headers must agree.
#include <llvm/Frontend/OpenMP/OMPConstants.h>
#include <llvm/Frontend/OpenMP/OMPDeviceConstants.h>

#include <catch2/catch.hpp>

#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::test {
namespace {

TEST_CASE("map bits and execution modes are LLVM's") {
  using enum llvm::omp::OpenMPOffloadMappingFlags;
  namespace bit = clang::map_bit;
  for (const auto& [ours, theirs] : {std::pair{bit::to, OMP_MAP_TO},
                                     {bit::from, OMP_MAP_FROM},
                                     {bit::always, OMP_MAP_ALWAYS},
                                     {bit::remove, OMP_MAP_DELETE},
                                     {bit::pointer_and_object, OMP_MAP_PTR_AND_OBJ},
                                     {bit::parameter, OMP_MAP_TARGET_PARAM},
                                     {bit::hand_back, OMP_MAP_RETURN_PARAM},
                                     {bit::is_private, OMP_MAP_PRIVATE},
                                     {bit::literal, OMP_MAP_LITERAL},
                                     {bit::implicit, OMP_MAP_IMPLICIT},
                                     {bit::present, OMP_MAP_PRESENT},
                                     {bit::close, OMP_MAP_CLOSE},
                                     {bit::hold, OMP_MAP_OMPX_HOLD},
                                     {bit::non_contiguous, OMP_MAP_NON_CONTIG},
                                     {~std::uint64_t{0} << bit::parent_shift, OMP_MAP_MEMBER_OF}}) {
    CHECK(ours == static_cast<std::uint64_t>(theirs));
  }
  CHECK(clang::kernel_arguments_version == OMP_KERNEL_ARG_VERSION);
  using clang::ExecutionMode;
  CHECK(static_cast<int>(ExecutionMode::generic) == llvm::omp::OMP_TGT_EXEC_MODE_GENERIC);
  CHECK(static_cast<int>(ExecutionMode::spmd) == llvm::omp::OMP_TGT_EXEC_MODE_SPMD);
  CHECK(static_cast<int>(ExecutionMode::generic_turned_spmd) ==
        llvm::omp::OMP_TGT_EXEC_MODE_GENERIC_SPMD);
}

}  // namespace
}  // namespace ferry::test
