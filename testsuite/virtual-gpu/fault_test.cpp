// What kernels do wrong. kernel-faults.c has the same kinds as compilers emit them.
#include "testsuite/virtual-gpu/gpu.hpp"

namespace virtual_gpu::test {
namespace {

using Catch::Contains;

TEST_CASE_METHOD(Gpu, "a fault names the kernel, the line and the thread") {
  CHECK_THAT(
      fault(CUDA_ERROR_ILLEGAL_ADDRESS,
            kernel_with("\n.loc 1 12 3\nld.u64 %d0, [%mine + 8];", ".file 1 \"heat.c\"\n"), 64),
      Contains("kernel k at heat.c:12: thread 63 of block 0 reads 8 bytes") &&
          Contains("0 bytes past the end of an allocation of 512 bytes"));
}

TEST_CASE("every memory has its bounds") {
  const auto [code, place] = GENERATE(table<const char*, const char*>(
      {{"st.u8 [%all + -1], 0;", "1 byte before an allocation"},
       {"mov.u64 %d0, 0; st.u32 [%d0 + 16], 0;", "null pointer"},
       {"ld.global.u32 %r0, [pair + 8];", "past the end of the variable pair"},
       {".shared .u64 cell; atom.shared.add.u32 _, [cell + 16], 1;", "block's shared memory"},
       {".local .u64 cell; st.local.u32 [cell + 8], 1;", "of its stack"},
       {"call (%d0), malloc, (16); st.u8 [%d0 + 16], 0;", "a block of 16 bytes from malloc"},
       {"call (%d0), malloc, (16); st.u8 [%d0], 0; call free, (%d0); st.u8 [%d0], 0;",
        "writes 1 byte"},
       {"call free, (%all);", "which malloc did not give"}}));
  const Gpu gpu;
  CHECK_THAT(Gpu::fault(CUDA_ERROR_ILLEGAL_ADDRESS, kernel_with(code, R"(.global .u32 pair[2];
    .extern .func (.param .u64 r) malloc(.param .u64 n); .extern .func free(.param .u64 p);)")),
             Contains(place));
}

TEST_CASE_METHOD(Gpu, "a host pointer is called that") {
  int on_host = 0;
  ok(launch(load(kernel_with("st.u32 [%all], 1;")), reinterpret_cast<CUdeviceptr>(&on_host)));
  CHECK_THAT(error_text(cuCtxSynchronize()), Contains("which is host memory"));
  CHECK(on_host == 0);
}

TEST_CASE("every access must be aligned") {
  const char* code = GENERATE("ld.u32 %r0, [%all + 2];", "st.u32 [%mine + 2], 0;",
                              "ld.v2.u64 {%d0, %d1}, [%all + 8];", "atom.add.u64 _, [%all + 4], 1;",
                              ".local .u64 two[2]; st.local.u64 [two + 4], 0;");
  const Gpu gpu;
  CHECK_THAT(Gpu::fault(CUDA_ERROR_MISALIGNED_ADDRESS, kernel_with(code), 32),
             Contains("misaligned"));
}

TEST_CASE("a stack overflows by depth or by size") {
  const char* code = GENERATE("call endless;", ".local .b8 huge[600000];", "alloca.u64 %d0, -1;");
  const Gpu gpu;
  CHECK_THAT(Gpu::fault(CUDA_ERROR_HARDWARE_STACK_ERROR,
                        kernel_with(code, ".func endless() { call endless; ret; }")),
             Contains("overflows its stack"));
}

TEST_CASE("threads that wait for one another in vain are a deadlock") {
  const char* code = GENERATE(
      "setp.lt.u32 %p0, %me, 32; @%p0 bar.sync 1; @!%p0 bar.sync 2;",
      "setp.lt.u32 %p0, %me, 5; @%p0 barrier.sync 1; @!%p0 barrier.sync 2;",
      "setp.eq.u32 %p0, %me, 0; @%p0 barrier.sync 0; @!%p0 shfl.sync.idx.b32 %r0, %me, 0, 31, -1;");
  const Gpu gpu;
  CHECK_THAT(Gpu::fault(CUDA_ERROR_LAUNCH_FAILED, kernel_with(code), 64), Contains("deadlock"));
}

TEST_CASE("an unknown instruction fails only a thread that comes to it") {
  const auto [code, name] = GENERATE(table<std::string, const char*>(
      {{"tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [%d0, {%r4}];", "tex.1d.v4.s32.s32"},
       {"add.sat.s32 %r0, %r0, 1;", ".sat is not known"},
       {"mov.u32 %r0, %clusterid.x;", "%clusterid is not known"}}));
  const Gpu gpu;
  CHECK(Gpu::run(kernel_with("setp.eq.u32 %p0, %me, 1; @%p0 " + code + "st.u32 [%mine], 1;")) ==
        Words{1});
  CHECK_THAT(Gpu::fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, kernel_with(code)),
             Contains(name) && Contains("--offload-arch"));
}

TEST_CASE("a call needs a function") {
  const auto [code, cause] = GENERATE(table<const char*, const char*>(
      {{"call elsewhere;", "calls elsewhere, which the program's PTX does not define"},
       {"shape: .callprototype _; call %all, shape;", "no function of its program"}}));
  const Gpu gpu;
  CHECK_THAT(Gpu::fault(CUDA_ERROR_INVALID_PC, kernel_with(code, ".extern .func elsewhere();")),
             Contains(cause));
}

TEST_CASE_METHOD(Gpu, "a fault stops the kernel's other blocks, which might wait for ever") {
  ok(launch(load(kernel_with("setp.eq.u32 %p0, %me, 3; @%p0 trap; wait: bra wait;")), zeros(4), 1,
            4));
  CHECK_THAT(error_text(cuCtxSynchronize()), Contains("thread 0 of block 3 traps"));
}

TEST_CASE("a fault is sticky, in its context alone") {
  const Gpu healthy;
  {
    const Gpu faulty;
    const std::string message = Gpu::fault(CUDA_ERROR_LAUNCH_FAILED, kernel_with("trap;"));
    CUdeviceptr memory = 0;
    CHECK(cuMemAlloc(&memory, 8) == CUDA_ERROR_LAUNCH_FAILED);
    CHECK(cuStreamQuery(nullptr) == CUDA_ERROR_LAUNCH_FAILED);
    CHECK(error_text(cuCtxSynchronize()) == message);
  }
  CHECK(Gpu::run(kernel_with("st.u32 [%mine], 1;")) == Words{1});
}

}  // namespace
}  // namespace virtual_gpu::test
