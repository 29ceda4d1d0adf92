// What the tables of GCC and gfortran for openacc.c and descriptors.f90 decode to.
#include "testsuite/unit/decoders/recorder.hpp"
#include "testsuite/unit/decoders/variables.h"

extern "C" {
void acc_clauses();
void acc_unstructured();
void acc_updates();
void acc_scalars();
void acc_section();
void acc_members();
void acc_attachments();
void acc_device_addresses();
void acc_empty_section(int length);
void fortran_acc_array(int* eight);
void fortran_acc_component(int* eight);
}

namespace ferry::test {
namespace {

TEST_CASE_METHOD(Recorder, "OpenACC: a region's clauses are structured, and count item by item",
                 "[decoder]") {
  acc_clauses();
  CHECK_THAT(directives.at(0).maps,
             are({"in to structured", "out from structured", "both tofrom structured",
                  "made structured", "there present structured", "maybe if-present structured"}));
  CHECK(construct.counting == Counting::per_item);
  CHECK(construct.items.front().alignment >= alignof(int));
}

TEST_CASE_METHOD(Recorder,
                 "OpenACC: enter and exit data are dynamic, and finalize reaches every clause",
                 "[decoder]") {
  acc_unstructured();
  CHECK_THAT(directives.at(0).maps, are({"a to", "b"}));
  CHECK_THAT(directives.at(1).maps, are({"a from", "b"}));
  CHECK_THAT(directives.at(2).maps, are({"a from finalize", "b finalize"}));
}

TEST_CASE_METHOD(Recorder, "OpenACC: an update needs its data, except with if_present",
                 "[decoder]") {
  acc_updates();
  CHECK_THAT(directives.at(0).maps, are({"a+4:8 to present", "b from present"}));
  CHECK_THAT(directives.at(1).maps, are({"a from"}));
}

TEST_CASE_METHOD(Recorder,
                 "OpenACC: firstprivate data is sent, and a copied scalar returns if changed",
                 "[decoder]") {
  acc_scalars();
  CHECK_THAT(directives.at(0).maps, are({"count to structured", "table to structured",
                                         "sum tofrom structured returns-if-changed"}));
}

TEST_CASE_METHOD(Recorder, "OpenACC: a section of a pointer is passed by its own beginning",
                 "[decoder]") {
  acc_section();
  CHECK_THAT(directives.at(0).maps, are({"a+8:12 tofrom structured"}));
  CHECK_THAT(directives.at(0).arguments, are({"device &a+8 by a+8:12"}));
}

TEST_CASE_METHOD(Recorder, "OpenACC: members are mapped one by one, and keep their distance",
                 "[decoder]") {
  acc_members();
  REQUIRE_THAT(directives.at(0).maps, are({"s:8 to member", "s+16:8 to member"}));
  CHECK(construct.items.front().group == construct.items.back().group);
}

TEST_CASE_METHOD(Recorder, "OpenACC: a member's section attaches it, as attach does", "[decoder]") {
  acc_attachments();
  CHECK_THAT(directives.at(0).maps, are({"s+24:8 member holds-pointers", "a+8:12 to",
                                         "link s+24:8 = &a into a+8:12 counted"}));
  CHECK_THAT(directives.at(1).maps, are({"link s+24:8 = &a into a:1 counted"}));
  CHECK_THAT(directives.at(2).maps, are({"link s+24:8 counted finalize"}));
}

TEST_CASE_METHOD(Recorder, "OpenACC: use_device translates a pointer, and deviceptr does not",
                 "[decoder]") {
  acc_device_addresses();
  CHECK_THAT(directives.at(0).arguments, are({"device &a by a:1 or-fail"}));
  CHECK_THAT(directives.at(1).arguments, are({"device &a by a:1"}));
  CHECK_THAT(directives.at(2).arguments, are({"copy p"}));
  for (const Description& directive : directives) CHECK(directive.maps.empty());
}

TEST_CASE_METHOD(Recorder, "OpenACC: an empty section is only noted", "[decoder]") {
  acc_empty_section(0);
  CHECK_THAT(directives.at(0).maps, are({"a:0 note uncounted"}));
}

TEST_CASE_METHOD(Recorder, "OpenACC: only a region brings a Fortran array's descriptor along",
                 "[decoder]") {
  std::array<int, 8> a{};
  NAME(a);
  fortran_acc_array(a.data());
  CHECK_THAT(directives.at(0).maps,
             are({"a+8:12 tofrom structured", "descriptor to structured",
                  "link descriptor = &a into a+8:12 if-changed or-host-value"}));
  CHECK_THAT(directives.at(1).maps, are({"a to", "descriptor to if-present uncounted",
                                         "link descriptor = &a into a if-changed or-host-value"}));
  CHECK_THAT(directives.at(2).maps, are({"a from present"}));
}

TEST_CASE_METHOD(Recorder, "OpenACC: a Fortran component is attached through its descriptor",
                 "[decoder]") {
  std::array<int, 8> a{};
  NAME(a);
  fortran_acc_component(a.data());
  CHECK_THAT(directives.at(0).maps, are({"descriptor member holds-pointers", "a to",
                                         "descriptor to if-present uncounted holds-pointers",
                                         "link descriptor = &a into a counted"}));
}

}  // namespace
}  // namespace ferry::test
