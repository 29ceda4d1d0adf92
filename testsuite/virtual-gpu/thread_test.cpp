// Warps, blocks and calls.

#include "testsuite/virtual-gpu/gpu.hpp"

namespace virtual_gpu::test {
namespace {

constexpr const char* spin_lock = R"(
  lock: atom.cas.b32 %r0, [%all + 8], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra lock;
  ld.u64 %d0, [%all]; add.u64 %d0, %d0, 1; st.u64 [%all], %d0; membar.gl;
  atom.exch.b32 _, [%all + 8], 0;)";

TEST_CASE_METHOD(Gpu, "a warp's lanes run in lock step") {
  CHECK(run(kernel_with("ld.u64 %d0, [%all]; add.u64 %d0, %d0, 1; st.u64 [%all], %d0;"), 32)[0] ==
        1);
}

TEST_CASE_METHOD(Gpu, "lanes meet again where their paths join, however the blocks are laid out") {
  // Each lane goes round its own number of times, by one of two ways back.
  CHECK(run(kernel_with(R"(
    mov.u32 %r1, 0; mov.u32 %r3, 0; bra head;
    after: activemask.b32 %r0; st.u32 [%mine], %r0; st.u32 [%mine + 4], %r3; ret;
    rare: add.u32 %r1, %r1, 1; bra head;
    head: activemask.b32 %r4; popc.b32 %r4, %r4; add.u32 %r3, %r3, %r4;
      setp.eq.u32 %p0, %r1, %me; @%p0 bra after;
      and.b32 %r2, %me, 1; setp.eq.u32 %p0, %r2, 1; @%p0 bra rare;
      add.u32 %r1, %r1, 1; bra head;)"),
            32) == for_threads(32, [](std::uint64_t lane) {
          const std::uint64_t fellows = ((lane + 1) * 32) - (lane * (lane + 1) / 2);
          return fellows << 32U | 0xffffffff;
        }));
}

TEST_CASE_METHOD(Gpu, "a spin lock works between lanes, warps and blocks") {
  CHECK(run(kernel_with(spin_lock), 70, 3)[0] == 210);
}

TEST_CASE_METHOD(Gpu, "lanes that wait with plain loads let the others of their warp run",
                 "[long]") {
  CHECK(run(kernel_with(R"(
    setp.eq.u32 %p0, %me, 1; @%p0 bra done;
    wait: ld.u64 %d0, [%all + 8]; setp.eq.u64 %p0, %d0, 0; @%p0 bra wait;
    done: st.u64 [%mine], 1;)"),
            2) == Words{1, 1});
}

TEST_CASE_METHOD(Gpu, "a block may wait for a later one that a GPU would hold beside it") {
  CHECK(run(kernel_with(R"(
    setp.eq.u32 %p0, %me, 7; @%p0 bra done;
    wait: ld.volatile.u64 %d0, [%mine + 8]; setp.eq.u64 %p0, %d0, 0; @%p0 bra wait;
    done: st.volatile.u64 [%mine], 1;)"),
            1, 8) == Words(8, 1));
}

TEST_CASE_METHOD(Gpu, "shuffles stay within their segments") {
  const auto shuffled = [](const std::string& shuffle) {
    return run(kernel_with("shfl.sync." + shuffle + ", -1; st.u32 [%mine], %r0;"), 32);
  };
  CHECK(shuffled("idx.b32 %r0, %me, 3, 0x181f") ==
        for_threads(32, [](auto lane) { return (lane / 8 * 8) + 3; }));
  CHECK(shuffled("down.b32 %r0, %me, 4, 31") ==
        for_threads(32, [](auto lane) { return lane < 28 ? lane + 4 : lane; }));
  CHECK(shuffled("up.b32 %r0, %me, 2, 0") ==
        for_threads(32, [](auto lane) { return lane < 2 ? lane : lane - 2; }));
  CHECK(shuffled("bfly.b32 %r0, %me, 5, 31") ==
        for_threads(32, [](auto lane) { return lane ^ 5U; }));
}

TEST_CASE_METHOD(Gpu, "lanes may shuffle and vote from different instructions") {
  CHECK(run(kernel_with(R"(
    setp.lt.u32 %p0, %me, 16; @%p0 bra low;
    add.u32 %r1, %me, 100; shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1;
    vote.sync.ballot.b32 %r3, %p0, -1; bra done;
    low: add.u32 %r2, %me, 200; shfl.sync.bfly.b32 %r0, %r2, 16, 31, -1;
    vote.sync.ballot.b32 %r3, %p0, -1;
    done: st.v2.u32 [%mine], {%r0, %r3};)"),
            32) == for_threads(32, [](std::uint64_t lane) {
          return std::uint64_t{0xffff} << 32U | ((lane ^ 16U) + (lane < 16 ? 100 : 200));
        }));
}

TEST_CASE_METHOD(Gpu,
                 "a barrier orders shared memory, and does not wait for threads that have ended") {
  CHECK(run(kernel_with(R"(
    .shared .align 8 .u64 cells[70];
    setp.ge.u32 %p0, %me, 70; @%p0 exit;
    mov.u64 %d1, cells; cvt.u64.u32 %d0, %me;
    mad.wide.u32 %d2, %me, 8, %d1; st.shared.u64 [%d2], %d0;
    bar.sync 0;
    sub.u32 %r0, 69, %me; mad.wide.u32 %d2, %r0, 8, %d1; ld.shared.u64 %d0, [%d2];
    st.u64 [%mine], %d0;)"),
            128) == for_threads(128, [](auto thread) { return thread < 70 ? 69 - thread : 0; }));
}

TEST_CASE_METHOD(Gpu, "a barrier with a count lets some warps go on without the others") {
  CHECK(run(kernel_with(R"(
    setp.lt.u32 %p0, %me, 32; setp.ge.u32 %p1, %me, 64; @%p1 bra last; @%p0 bra first;
    st.u64 [%all + 256], 7; bar.arrive 1, 64; bra last;
    first: bar.sync 1, 64; ld.u64 %d0, [%all + 256]; st.u64 [%mine], %d0;
    last: bar.red.popc.u32 %r0, 0, %p0; @%p1 st.u32 [%mine], %r0;)"),
            96) == for_threads(96, [](auto thread) {
          return thread <= 32 ? 7U : thread < 64 ? 0U : 32U;
        }));
}

TEST_CASE_METHOD(Gpu, "all warps read a broadcast before the first writes the next") {
  CHECK(run(kernel_with(R"(
    .shared .u32 broadcast;
    setp.eq.u32 %p0, %me, 0; @%p0 st.shared.u32 [broadcast], 1;
    bar.sync 0;
    ld.shared.u32 %r0, [broadcast]; @%p0 st.shared.u32 [broadcast], 2;
    bar.sync 0;
    st.u32 [%mine], %r0;)"),
            256) == Words(256, 1));
}

TEST_CASE_METHOD(Gpu, "a local address is the same number in every thread, and a different byte") {
  const Words words = run(kernel_with(R"(
    .local .u32 own; cvta.local.u64 %d0, own; st.u32 [%d0], %me; bar.sync 0;
    ld.u32 %r0, [%d0]; cvt.u64.u32 %d1, %r0; add.u64 %d0, %d0, %d1; st.u64 [%mine], %d0;)"),
                          40);
  CHECK(words == for_threads(40, [&](auto thread) { return words[0] + thread; }));
}

TEST_CASE_METHOD(Gpu, "lanes may call different functions, and recurse to different depths") {
  const std::string functions = R"(
    .func (.param .u32 out) sum(.param .u32 in) {
      .reg .u32 %n, %rest; .reg .pred %done; .local .u32 kept;
      ld.param.u32 %n, [in]; st.local.u32 [kept], %n; mov.u32 %rest, 0;
      setp.eq.u32 %done, %n, 0; @%done bra leave; sub.u32 %n, %n, 1;
      { .param .u32 a, r; st.param.u32 [a], %n; call (r), sum, (a); ld.param.u32 %rest, [r]; }
      leave: ld.local.u32 %n, [kept]; add.u32 %n, %n, %rest; st.param.u32 [out], %n; ret; }
    .func (.param .u32 out) seven(.param .u32 in) { st.param.u32 [out], 7; ret; }
    .global .u64 table[2] = {sum, seven};)";
  CHECK(run(kernel_with(R"(
    and.b32 %r0, %me, 1; mov.u64 %d0, table; mad.wide.u32 %d0, %r0, 8, %d0; ld.global.u64 %d0, [%d0];
    { .param .u32 a, r; shape: .callprototype (.param .u32 _) _ (.param .u32 _);
      st.param.u32 [a], %me; call (r), %d0, (a), shape; ld.param.u32 %r0, [r]; }
    st.u32 [%mine], %r0;)",
                        functions),
            32) ==
        for_threads(32, [](auto lane) { return lane % 2 == 1 ? 7 : lane * (lane + 1) / 2; }));
}

TEST_CASE_METHOD(Gpu, "a structure is passed by value, and its address may be taken") {
  const std::string function = R"(
    .func (.param .align 8 .b8 out[12]) swap(.param .align 8 .b8 in[12]) {
      .reg .u32 %a, %b; .reg .u64 %at;
      mov.b64 %at, in; ld.local.u32 %a, [%at + 8]; ld.param.u32 %b, [in + 4];
      st.param.u32 [out + 4], %a; st.param.u32 [out + 8], %b; ret; })";
  CHECK(run(kernel_with(R"(
    { .param .align 8 .b8 a[12]; .param .align 8 .b8 r[12];
      st.param.u32 [a + 4], 1; st.param.u32 [a], 9; st.param.u32 [a + 8], 2; call (r), swap, (a);
      ld.param.u32 %r0, [r + 4]; ld.param.u32 %r1, [r + 8]; }
    st.v2.u32 [%mine], {%r0, %r1};)",
                        function)) == Words{0x100000002});
}

TEST_CASE_METHOD(Gpu, "a table of branches sends each lane its own way") {
  CHECK(run(kernel_with(R"(
    ways: .branchtargets one, two, one; brx.idx %me, ways;
    one: st.u32 [%mine], 1; ret; two: st.u32 [%mine], 2;)"),
            3) == Words{1, 2, 1});
}

TEST_CASE_METHOD(Gpu, "alloca gives memory that stackrestore takes back") {
  CHECK(run(kernel_with(R"(
    mov.u32 %r0, 100;
    again: stacksave.u64 %d1; alloca.u64 %d0, 100000, 16; st.local.u32 [%d0 + 99996], %me;
      ld.local.u32 %r1, [%d0 + 99996]; stackrestore.u64 %d1;
      sub.u32 %r0, %r0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra again;
    st.u32 [%mine], %r1;)"),
            3) == Words{0, 1, 2});
}

TEST_CASE_METHOD(Gpu, "initial values hold addresses, whole or by the byte") {
  const std::string variables = R"(
    .global .u32 numbers[4] = {10, 11, 12};
    .global .u64 whole = generic(numbers) + 8;
    .global .align 8 .u8 bytes[8] = {0xFF(numbers), 0xFF00(numbers), 0xFF0000(numbers), 0xFF000000(numbers),
      0xFF00000000(numbers), 0xFF0000000000(numbers), 0xFF000000000000(numbers), 0xFF00000000000000(numbers)};)";
  CHECK(run(kernel_with(R"(
    ld.global.u64 %d0, [whole]; ld.u32 %r0, [%d0]; ld.global.u64 %d0, [bytes]; ld.u32 %r1, [%d0 + 4];
    st.v2.u32 [%mine], {%r0, %r1};)",
                        variables)) == Words{0xb0000000c});
}

TEST_CASE_METHOD(Gpu, "a weak function that nobody defines is null, unless it is the driver's") {
  CHECK(run(kernel_with(
            R"(
    mov.u64 %d0, absent; call (%d1), malloc, (8); st.u64 [%d1], 1;
    ld.u64 %d1, [%d1]; add.u64 %d0, %d0, %d1; st.u64 [%mine], %d0;)",
            ".weak .func absent(); .weak .func (.param .u64 r) malloc(.param .u64 n);")) ==
        Words{1});
}

TEST_CASE_METHOD(Gpu, "malloc fails when the heap is full, and free makes room") {
  const std::string ptx = kernel_with(R"(
    mov.u32 %r0, 0;
    again: call (%d0), malloc, (40000); setp.eq.u64 %p0, %d0, 0; @%p0 bra full;
      st.u8 [%d0 + 39999], 1; mov.u64 %d1, %d0; add.u32 %r0, %r0, 1; bra again;
    full: st.u32 [%mine], %r0; call free, (%d1);)",
                                      R"(
    .extern .func (.param .u64 r) malloc(.param .u64 n); .extern .func free(.param .u64 p);)");
  ok(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 130000));
  CHECK(run(ptx) == Words{3});
  CHECK(run(ptx) == Words{1});
}

}  // namespace
}  // namespace virtual_gpu::test
