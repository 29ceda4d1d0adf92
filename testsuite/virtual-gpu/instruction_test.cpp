// The values are worked out from the PTX manual. No GPU has confirmed them.
#include <bit>
#include <cmath>
#include <limits>

#include "testsuite/virtual-gpu/gpu.hpp"

namespace virtual_gpu::test {
namespace {

/// The code leaves its result in %d0, %r0, %h0 or %p0: whichever it names last.
struct Example {
  const char* code;
  std::uint64_t expected;
};

std::string storing_result(const std::string& code) {
  const std::size_t last = code.rfind("0,", code.find(',', code.rfind(';', code.size() - 2) + 1));
  const char kind = code[last - 1];
  if (kind == 'p') return code + " selp.u64 %d0, 1, 0, %p0; st.u64 [%mine], %d0;";
  return code + (kind == 'd'   ? "st.b64 [%mine], %d0;"
                 : kind == 'r' ? "st.b32 [%mine], %r0;"
                               : "st.b16 [%mine], %h0;");
}

/// A whole warp and a part of one take different paths through each handler.
void check_all(std::initializer_list<Example> examples) {
  const Gpu gpu;
  for (const auto& [code, expected] : examples) {
    INFO(code);
    CHECK(Gpu::run(kernel_with(storing_result(code)), 35) == Words(35, expected));
  }
}

constexpr std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value); }
constexpr std::uint64_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }
constexpr std::uint64_t ones = ~std::uint64_t{0};

TEST_CASE("integer arithmetic wraps, and looks only at its type's bits") {
  check_all({{"add.s32 %r0, 0x7fffffff, 1;", 0x80000000},
             {"add.u32 %r1, 0xffffffff, 2; cvt.u64.u32 %d0, %r1;", 1},
             {"sub.u32 %r1, 1, 2; cvt.s64.s32 %d0, %r1;", ones},
             {"sub.u32 %r1, 1, 2; shr.u32 %r0, %r1, 28;", 15},
             {"mul.lo.s32 %r0, -3, 5;", 0xfffffff1},
             {"mul.hi.s32 %r0, -3, 5;", 0xffffffff},
             {"mul.hi.u32 %r0, -3, 5;", 4},
             {"mul.hi.u64 %d0, -1, -1;", ones - 1},
             {"mul.hi.s64 %d0, -1, -1;", 0},
             {"mul.wide.s32 %d0, -3, 5;", ones - 14},
             {"mul.wide.u16 %r0, 0xffff, 0xffff;", 0xfffe0001},
             {"mad.wide.u32 %d0, -1, 2, 3;", 0x200000001},
             {"mad.hi.u32 %r0, 0x80000000, 4, 7;", 9},
             {"div.s32 %r0, -7, 2;", 0xfffffffd},
             {"rem.s32 %r0, -7, 2;", 0xffffffff},
             {"div.u16 %h0, 0xfffe, 2;", 0x7fff},
             {"abs.s32 %r0, -7;", 7},
             {"neg.s64 %d0, 1;", ones},
             {"min.s32 %r0, -1, 1;", 0xffffffff},
             {"min.u32 %r0, -1, 1;", 1},
             {"sad.s32 %r0, -4, 3, 10;", 17},
             {"mov.u32 %r1, 9; mov.u32 %r2, 4; vsub.u32.u32.u32.add %r0, %r1, %r2, %r1;", 14}});
}

TEST_CASE("divisions that would stop the host do not") {
  check_all({{"mov.u32 %r1, 0; div.u32 %r0, 7, %r1;", 0xffffffff},
             {"mov.u64 %d1, 0; rem.s64 %d0, 7, %d1;", 7},
             {"div.s64 %d0, 0x8000000000000000, -1;", 0x8000000000000000},
             {"rem.s32 %r0, 0x80000000, -1;", 0}});
}

TEST_CASE("the carry flag chains sums and products") {
  check_all({{"add.cc.u32 %r1, -1, 1; addc.u32 %r0, 5, 0;", 6},
             {"add.cc.u32 %r1, -2, 1; addc.u32 %r0, 5, 0;", 5},
             {"add.cc.u64 %d1, -1, 1; addc.cc.u64 %d1, -1, 0; addc.u64 %d0, 0, 0;", 1},
             {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 1;", 3},
             {"mad.lo.cc.u32 %r1, -1, 1, 1; madc.hi.u32 %r0, -1, 2, 0;", 2}});
}

TEST_CASE("shifts clamp their counts, and fields their lengths") {
  check_all({{"shl.b32 %r0, 1, 32;", 0},
             {"shl.b64 %d0, 1, 64;", 0},
             {"shl.b64 %d0, 1, 63;", 0x8000000000000000},
             {"shr.s32 %r0, -8, 40;", 0xffffffff},
             {"shr.u64 %d0, -1, 64;", 0},
             {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33;", 3},
             {"shf.r.clamp.b32 %r0, 1, 7, 33;", 7},
             {"popc.b32 %r0, -1;", 32},
             {"clz.b64 %r0, 1;", 63},
             {"clz.b32 %r0, 0;", 32},
             {"brev.b32 %r0, 3;", 0xc0000000},
             {"bfind.u32 %r0, 0x90;", 7},
             {"bfind.s32 %r0, -1;", 0xffffffff},
             {"bfind.shiftamt.u64 %r0, 2;", 62},
             {"bfind.shiftamt.u32 %r0, 0;", 0xffffffff},
             {"bfe.u32 %r0, 0xabcd, 4, 8;", 0xbc},
             {"bfe.s32 %r0, 0xabcd, 4, 8;", 0xffffffbc},
             {"bfe.s32 %r0, 0x80000000, 28, 8;", 0xfffffff8},
             {"bfe.s64 %d0, -1, 3, 0;", 0},
             {"bfi.b32 %r0, 0xff, 0x1000, 4, 4;", 0x10f0},
             {"prmt.b32 %r0, 0x33221180, 0x77665544, 0x7481;", 0x7744ff11},
             {"cnot.b32 %r0, 0;", 1},
             {"not.b16 %h0, 1;", 0xfffe}});
}

TEST_CASE("floating point rounds as its modifiers say") {
  const double above_one = std::nextafter(1.0, 2.0);
  check_all({{"add.rn.f64 %d0, 1.0, 0d3C00000000000000;", bits(1.0)},
             {"add.rp.f64 %d0, 1.0, 0d3C00000000000000;", bits(above_one)},
             {"add.rp.f64 %d1, 1.0, 0d3C00000000000000; add.f64 %d0, 1.0, 0d3C00000000000000;",
              bits(1.0)},
             {"fma.rm.f32 %r0, 1.0, 1.0, 0fB0000000;", 0x3f7fffff},
             {"fma.rn.f64 %d0, 0d3FF0000000000001, 0d3FF0000000000001, 0dBFF0000000000002;",
              bits(0x1p-104)},
             {"div.rz.f32 %r0, 1.0, 3.0;", 0x3eaaaaaa},
             {"rcp.rn.f32 %r0, 3.0;", 0x3eaaaaab},
             {"sqrt.rn.f64 %d0, 2.25;", bits(1.5)},
             {"rsqrt.approx.f32 %r0, 4.0;", bits(0.5F)},
             {"ex2.approx.ftz.f32 %r0, 3.0;", bits(8.0F)},
             {"mul.f32 %r0, 0f00000002, 0.5;", 1},
             {"mul.ftz.f32 %r0, 0f80800000, 0.5;", 0x80000000},
             {"add.sat.f32 %r0, 0.75, 0.75;", bits(1.0F)},
             {"min.f64 %d0, 0d7FF8000000000000, 2.0;", bits(2.0)},
             {"max.f32 %r0, 2.0, 0f7FC00000;", bits(2.0F)},
             {"min.f32 %r0, 0f00000000, 0f80000000;", 0x80000000},
             {"copysign.f64 %d0, -1.0, 3.0;", bits(-3.0)},
             {"mov.b16 %h1, 0x3e00; mul.f16 %h0, %h1, %h1;", 0x4080}});
}

TEST_CASE("conversions round, and clamp at the ends of their types") {
  check_all({{"cvt.rzi.s32.f64 %r0, -2.75;", 0xfffffffe},
             {"cvt.rni.s32.f32 %r0, 2.5;", 2},
             {"cvt.rmi.s64.f64 %d0, -0.5;", ones},
             {"cvt.rpi.f64.f64 %d0, 2.25;", bits(3.0)},
             {"cvt.rzi.s32.f32 %r0, 3.0e9;", 0x7fffffff},
             {"cvt.rzi.u32.f64 %r0, -1.0;", 0},
             {"cvt.rzi.u64.f64 %d0, 1.0e19;", 10'000'000'000'000'000'000U},
             {"cvt.rzi.s32.f32 %r0, 0f7FC00000;", 0},
             {"cvt.rn.f32.s32 %r0, 16777217;", bits(16777216.0F)},
             {"cvt.rp.f32.s32 %r0, 16777217;", bits(16777218.0F)},
             {"cvt.rn.f64.u64 %d0, -1;", bits(0x1p64)},
             {"cvt.rz.f32.f64 %r0, 0d3FEFFFFFFFFFFFFF;", 0x3f7fffff},
             {"mov.u32 %r1, 0x180; cvt.s32.s8 %r0, %r1;", 0xffffff80},
             {"cvt.sat.u8.s32 %r0, 300;", 255},
             {"cvt.sat.s16.s32 %h0, -40000;", 0x8000},
             {"cvt.rn.f16.f32 %h1, 1.5; cvt.f32.f16 %r0, %h1;", bits(1.5F)}});
}

TEST_CASE("comparisons know signs and NaNs") {
  check_all({{"setp.lt.s32 %p0, -1, 1;", 1},
             {"setp.lo.u32 %p0, -1, 1;", 0},
             {"setp.ge.u64 %p0, -1, 1;", 1},
             {"setp.ne.f64 %p0, 0d7FF8000000000000, 1.0;", 0},
             {"setp.neu.f64 %p0, 0d7FF8000000000000, 1.0;", 1},
             {"setp.gtu.f32 %p0, 0f7FC00000, 1.0;", 1},
             {"setp.gtu.f32 %p0, 1.0, 1.0;", 0},
             {"setp.leu.f32 %p0, 1.0, 1.0;", 1},
             {"setp.ltu.f32 %p0, 2.0, 1.0;", 0},
             {"setp.geu.f32 %p0, 1.0, 2.0;", 0},
             {"setp.equ.f32 %p0, 0f7FC00000, 2.0;", 1},
             {"setp.nan.f32 %p0, 1.0, 2.0;", 0},
             {"setp.eq.u32 %p1, 1, 1; setp.eq.and.u32 %p0, 2, 2, !%p1;", 0},
             {"setp.eq.u32 %p1|%p2, 1, 2; xor.pred %p0, %p1, %p2;", 1},
             {"setp.eq.u32 %p1, 1, 1; mov.pred %p2, 0; @%p1 setp.eq.u32 %p1|%p2, 1, 2; mov.pred "
              "%p0, %p2;",
              1},
             {"set.u32.gt.s32 %r0, 2, 1;", 0xffffffff},
             {"set.gt.f32.s32 %r0, 2, 1;", bits(1.0F)},
             {"slct.b32.s32 %r0, 5, 6, -1;", 6},
             {"testp.finite.f32 %p0, 0f7F800000;", 0},
             {"testp.normal.f64 %p0, 0.0;", 1},
             {"testp.subnormal.f32 %p0, 0f00000001;", 1}});
}

TEST_CASE("moves pack and unpack, and loads extend") {
  check_all(
      {{"mov.u32 %r1, 1; mov.u32 %r2, -2; mov.b64 %d0, {%r2, %r1};", 0x1fffffffe},
       {"mov.b64 %d1, 0x1111222233334444; mov.b64 {%h1, %h2, _, %h3}, %d1; mov.b32 %r0, {%h3, "
        "%h2};",
        0x33331111},
       {".reg .v2.u32 %v; mov.b64 %d1, 0x700000005; mov.b64 %v, %d1; sub.u32 %r0, %v.y, %v.x;", 2},
       {"st.u8 [%mine], 0x80; ld.s8 %d0, [%mine];", ones - 0x7f},
       {"st.u8 [%mine], 0x80; ld.u8 %d0, [%mine];", 0x80},
       {".local .align 16 .b8 buffer[16]; mov.u64 %d2, 7; cvta.local.u64 %d1, buffer;"
        "st.v2.u64 [%d1], {%d1, %d2}; ld.v2.u64 {%d1, %d3}, [%d1]; mov.u64 %d0, %d3;",
        7},
       {".shared .u32 cell; cvta.shared.u64 %d1, cell; isspacep.shared %p0, %d1;", 1},
       {"isspacep.shared %p0, %mine;", 0},
       {"mov.u32 %r1, 1; { .reg .u32 %r1; mov.u32 %r1, 2; } mov.u32 %r0, %r1;", 1}});
}

TEST_CASE("atomics give the old value and leave the new") {
  check_all(
      {{"st.u32 [%mine], 5; atom.add.u32 %r0, [%mine], 2;", 5},
       {"st.u32 [%mine], 5; atom.inc.u32 _, [%mine], 5; ld.u32 %r0, [%mine];", 0},
       {"atom.dec.u32 _, [%mine], 9; ld.u32 %r0, [%mine];", 9},
       {"red.min.s32 [%mine], -3; ld.u32 %r0, [%mine];", 0xfffffffd},
       {"atom.cas.b64 %d1, [%mine], 1, 4; ld.u64 %d0, [%mine];", 0},
       {"atom.global.cas.b64 %d1, [%mine], 0, 4; ld.u64 %d0, [%mine];", 4},
       {"red.add.f64 [%mine], 1.5; red.add.f64 [%mine], 1.0; ld.f64 %d0, [%mine];", bits(2.5)}});
}

}  // namespace
}  // namespace virtual_gpu::test
