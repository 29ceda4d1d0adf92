// What Clang's tables for openmp.c decode to.
#include "testsuite/unit/decoders/recorder.hpp"

extern "C" {
void clang_clauses();
void clang_unstructured();
void clang_updates();
void clang_scalars();
void clang_section();
void clang_members();
void clang_attachments();
void clang_device_addresses();
void clang_modifiers();
void clang_strided_update();
void clang_mapper();
}

namespace ferry::test {
namespace {

TEST_CASE_METHOD(Recorder, "Clang: a region's parameters come in the order of their use",
                 "[decoder]") {
  clang_clauses();
  CHECK_THAT(directives.at(0).maps, are({"in to", "out from", "both tofrom", "made",
                                         "fresh to always", "unnamed tofrom implicit"}));
  CHECK(directives.at(0).arguments ==
        Lines{"device &out by out", "device &in by in", "device &both by both",
              "device &made by made", "device &fresh by fresh", "device &unnamed by unnamed"});
  CHECK(construct.counting == Counting::once);
}

TEST_CASE_METHOD(Recorder, "Clang: release and delete accept data that is partly mapped",
                 "[decoder]") {
  clang_unstructured();
  CHECK_THAT(directives.at(0).maps, are({"a to", "b"}));
  CHECK_THAT(directives.at(1).maps,
             are({"a from skips-parts", "b implicit", "c implicit finalize"}));
}

TEST_CASE_METHOD(Recorder, "Clang: an update counts nothing", "[decoder]") {
  clang_updates();
  CHECK_THAT(directives.at(0).maps, are({"a+4:8 to uncounted", "b from uncounted"}));
}

TEST_CASE_METHOD(Recorder, "Clang: a strided update has an item for each row", "[decoder]") {
  clang_strided_update();
  CHECK_THAT(directives.at(0).maps, are({"grid+4:8 to uncounted", "grid+36:8 to uncounted"}));
}

TEST_CASE_METHOD(Recorder, "Clang: firstprivate data is passed, and not mapped", "[decoder]") {
  clang_scalars();
  CHECK(directives.at(0).maps.empty());
  CHECK(directives.at(0).arguments == Lines{"copy table", "literal 7"});
}

TEST_CASE_METHOD(Recorder, "Clang: a pointer is translated by its section, or by an empty one",
                 "[decoder]") {
  clang_section();
  CHECK_THAT(directives.at(0).maps, are({"a+8:12 tofrom", "base &a of &a+8"}));
  CHECK(directives.at(0).arguments == Lines{"device &a by a+8:12"});
  CHECK_THAT(directives.at(1).maps, are({"a:0 implicit"}));
  CHECK(directives.at(1).arguments == Lines{"device &a by a:0"});
}

TEST_CASE_METHOD(Recorder, "Clang: members lie in one mapping that keeps them aligned",
                 "[decoder]") {
  clang_members();
  REQUIRE_THAT(directives.at(0).maps, are({"s:24", "s:8 to", "s+16:8 from", "base &s of &s+16"}));
  CHECK(directives.at(0).arguments == Lines{"device &s by s:24"});
  CHECK(construct.items.front().alignment == 64);
}

TEST_CASE_METHOD(Recorder, "Clang: a member's section attaches it", "[decoder]") {
  clang_attachments();
  CHECK_THAT(directives.at(0).maps,
             are({"s+24:8 holds-pointers", "base &s of &s+24", "a+8:12 to", "base &a of &a+8",
                  "link s+24:8 = &a into a+8:12 if-changed"}));
}

TEST_CASE_METHOD(Recorder, "Clang: use_device_ptr translates a pointer, and is_device_ptr does not",
                 "[decoder]") {
  clang_device_addresses();
  CHECK(directives.at(0).arguments == Lines{"device &a by a:0"});
  CHECK(directives.at(1).arguments.empty());
  CHECK(directives.at(2).arguments == Lines{"literal &a"});
}

TEST_CASE_METHOD(Recorder, "Clang: present needs its data, and ompx_hold is structured",
                 "[decoder]") {
  clang_modifiers();
  CHECK_THAT(directives.at(0).maps, are({"there to present", "held to structured", "near to"}));
}

TEST_CASE_METHOD(Recorder, "Clang: with shared memory, only close data gets a copy", "[decoder]") {
  memory = clang::Memory::shared;
  clang_modifiers();
  CHECK_THAT(directives.at(0).maps,
             are({"there to if-present", "held to if-present structured", "near to"}));
  CHECK(construct.matching == Matching::narrow);
}

TEST_CASE_METHOD(Recorder, "Clang: a mapper's components join the construct", "[decoder]") {
  clang_mapper();
  CHECK_THAT(directives.at(0).maps,
             are({"v", "v to", "a:12 to", "link v+8:8 = &a into a:12 if-changed"}));
}

}  // namespace
}  // namespace ferry::test
