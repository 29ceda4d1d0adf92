// What the tables of GCC and gfortran for openmp.c and descriptors.f90 decode to.
#include "testsuite/unit/decoders/recorder.hpp"
#include "testsuite/unit/decoders/variables.h"

extern "C" {
void gcc_clauses();
void gcc_unstructured();
void gcc_updates();
void gcc_scalars();
void gcc_section();
void gcc_members();
void gcc_attachments();
void gcc_device_addresses();
void fortran_omp_array(int* eight);
}

namespace ferry::test {
namespace {

TEST_CASE_METHOD(Recorder, "GCC's OpenMP: a region's maps are dynamic, and count once",
                 "[decoder]") {
  gcc_clauses();
  CHECK_THAT(directives.at(0).maps, are({"in to", "out from", "both tofrom", "made",
                                         "fresh to always", "unnamed tofrom implicit"}));
  CHECK(construct.counting == Counting::once);
}

TEST_CASE_METHOD(Recorder, "GCC's OpenMP: release and delete accept data that is partly mapped",
                 "[decoder]") {
  gcc_unstructured();
  CHECK_THAT(directives.at(0).maps, are({"a to", "b"}));
  CHECK_THAT(directives.at(1).maps, are({"a from", "b implicit", "c implicit finalize"}));
}

TEST_CASE_METHOD(Recorder, "GCC's OpenMP: an update does not need its data", "[decoder]") {
  gcc_updates();
  CHECK_THAT(directives.at(0).maps, are({"a+4:8 to", "b from"}));
}

TEST_CASE_METHOD(Recorder, "GCC's OpenMP: firstprivate data is passed, and not mapped",
                 "[decoder]") {
  gcc_scalars();
  CHECK(directives.at(0).maps.empty());
  CHECK_THAT(directives.at(0).arguments, are({"literal 7", "copy table"}));
}

TEST_CASE_METHOD(Recorder, "GCC's OpenMP: a pointer that no clause names is an empty section",
                 "[decoder]") {
  gcc_section();
  CHECK_THAT(directives.at(0).maps, are({"a+8:12 tofrom"}));
  CHECK_THAT(directives.at(1).maps, are({"a:0"}));
  CHECK_THAT(directives.at(1).arguments, are({"device &a by a:0"}));
}

TEST_CASE_METHOD(Recorder, "GCC's OpenMP: one mapping covers the members and the gap between them",
                 "[decoder]") {
  gcc_members();
  CHECK_THAT(directives.at(0).maps, are({"s:24", "s:8 to", "s+16:8 from", "gap s+8:8"}));
  CHECK(directives.at(0).arguments.at(0) == "device &s by s:24");
}

TEST_CASE_METHOD(Recorder, "GCC's OpenMP: a member's section attaches it, but does not map it",
                 "[decoder]") {
  gcc_attachments();
  CHECK_THAT(directives.at(0).maps,
             are({"a+8:12 to", "base &a of &a+8", "link s+24:8 = &a into a+8:12 counted"}));
}

TEST_CASE_METHOD(Recorder,
                 "GCC's OpenMP: use_device_ptr translates a pointer, and is_device_ptr does not",
                 "[decoder]") {
  gcc_device_addresses();
  CHECK_THAT(directives.at(0).arguments, are({"device &a by a:0"}));
  CHECK_THAT(directives.at(1).arguments, are({"literal &a"}));
  for (const Description& directive : directives) CHECK(directive.maps.empty());
}

TEST_CASE_METHOD(
    Recorder, "GCC's OpenMP: a region sends a Fortran array's descriptor, and an update does not",
    "[decoder]") {
  std::array<int, 8> a{};
  NAME(a);
  fortran_omp_array(a.data());
  CHECK_THAT(directives.at(0).maps,
             are({"a+8:12 tofrom", "descriptor to", "base &a of &a+8",
                  "link descriptor = &a into a+8:12 if-changed or-host-value"}));
  CHECK_THAT(directives.at(1).maps, are({"a from"}));
}

}  // namespace
}  // namespace ferry::test
