// The ways that copies take to a GPU and back.
#include <catch2/catch.hpp>
#include <map>
#include <numeric>

#include "testsuite/unit/device_fixture.hpp"

namespace ferry::test {
namespace {

struct DeepCopy : DiscreteFixture {
  HostRange table_range() {
    return HostRange::of(static_cast<void*>(table.data()), std::span(table).size_bytes());
  }

  Construct row(std::size_t index, Copy copy) {
    Construct construct = naming(rows[index], copy);
    construct.add(Link{.slot = HostRange::of(static_cast<void*>(&table[index]), pointer_bytes),
                       .value = host_address(table[index]),
                       .pointee = HostRange::of(table[index], 1)});
    return construct;
  }

  void enter_row(std::size_t index) {
    Construct construct = row(index, Copy::to_device);
    device.enter(construct, {});
  }

  /// Returns the table's device memory, without the device's knowing that it has been told.
  int** enter_table() {
    for (std::size_t index = 0; index < rows.size(); ++index) table[index] = rows[index].data();
    Construct construct;
    construct.add(Item{.range = table_range(), .copy = Copy::to_device});
    device.enter(construct, {});
    return static_cast<int**>(
        to_pointer(device.present().find(table_range()).value_or(DeviceAddress::null)));
  }

  void double_rows(QueueChoice queue = {}) {
    Construct construct;
    construct.pass(Argument::address(table_range().begin, table_range()));
    run(
        construct,
        +[](int** pointers) {
          for (int* values : std::span(pointers, count)) values[24] *= 2;
        },
        queue);
  }

  static constexpr std::size_t count = 1000;
  std::vector<std::vector<int>> rows = std::vector(count, std::vector(25, 7));
  std::vector<int*> table = std::vector<int*>(count);
};

TEST_CASE_METHOD(DeepCopy,
                 "a deep copy goes up in a few copies, with the sources' values at the time") {
  const QueueChoice queue = GENERATE(QueueChoice::blocking(), QueueChoice::numbered(2));
  enter_table();
  for (std::size_t index = 0; index < count; ++index) {
    enter_row(index);
    rows[index][24] = -1;
  }
  double_rows(queue);
  device.queues().wait({});
  for (std::size_t index = 0; index < count; ++index) device.exit(row(index, Copy::to_host), {});
  CHECK(std::ranges::all_of(rows,
                            [](const auto& values) { return values[0] == 7 && values[24] == 14; }));
  CHECK(uploads <= 2);

  std::vector<int*> detached(count);
  device.download(HostRange::of(static_cast<void*>(detached.data()), table_range().size),
                  device.present().find(table_range()).value_or(DeviceAddress::null), {});
  CHECK(detached == table);
}

TEST_CASE_METHOD(DeepCopy, "what the program can reach is on the device when the call returns") {
  int** on_device = enter_table();
  enter_row(0);
  device.expose({});
  CHECK(on_device[0][24] == 7);
  enter_row(1);
  CHECK(on_device[1][24] == 7);
  device.exit(row(1, Copy::none), {});
  CHECK(on_device[1] == table[1]);
}

TEST_CASE_METHOD(DeepCopy, "a kernel may have told the program an address") {
  int** on_device = enter_table();
  for (std::size_t index = 0; index < count; ++index) enter_row(index);
  double_rows();
  device.exit(row(3, Copy::none), {});
  device.exit(row(4, Copy::none), {});
  rows[3][0] = rows[4][0] = 9;
  enter_row(3);
  enter_row(4);
  CHECK(on_device[3][0] + on_device[4][0] == 18);
}

TEST_CASE_METHOD(DeepCopy, "writes to memory that is released are never sent") {
  enter(rows[0], Copy::to_device);
  exit(rows[0], Copy::none);
  device.expose({});
  CHECK(uploads == 0);
}

TEST_CASE_METHOD(DeepCopy, "a construct's small downloads come back together") {
  Construct all;
  for (std::vector<int>& values : rows) all.add(naming(values, Copy::both).items.front());
  device.enter(all, {});
  for (std::vector<int>& values : rows) std::ranges::fill(values, 0);
  device.exit(all, {});
  CHECK(rows == std::vector(count, std::vector(25, 7)));
  CHECK(downloads == 1);
}

TEST_CASE_METHOD(DiscreteFixture, "a table of arguments is sent again only if it has changed") {
  const QueueChoice queue = GENERATE(QueueChoice::blocking(), QueueChoice::numbered(3));
  const unsigned tables = GENERATE(1U, 32U, 40U);
  enter(first, Copy::to_device);
  uploads = 0;
  for (unsigned index = 0; index < 10 * tables; ++index) {
    Construct construct;
    construct.add(Argument::address(host_address(first.data()), HostRange::of(first.data(), 4)));
    construct.add(Argument::literal(index % tables));
    construct.pass(Argument::constant_table(0, 2));
    run(
        construct,
        +[](const std::uint64_t* slots) { ++static_cast<int*>(to_pointer(slots[0]))[slots[1]]; },
        queue);
  }
  CHECK(static_cast<unsigned>(uploads) == (tables <= 32 ? tables : 10 * tables));
  exit(first, Copy::to_host, QueueChoice::after_queued());
  CHECK(std::ranges::count(first, 11) == tables);
  CHECK(device.user_memory().free_bytes() == 64 * mib);
  CHECK(device.user_memory().allocate(64 * mib));
}

TEST_CASE_METHOD(DiscreteFixture, "large copies arrive whole through the pipeline") {
  const QueueChoice queue = GENERATE(QueueChoice::blocking(), QueueChoice::numbered(1));
  std::vector<int> data((9 * mib) + 5);
  for (int round = 0; round < 3; ++round) {
    std::iota(data.begin(), data.end(), round);
    const std::vector expected = data;
    uploads = downloads = 0;
    enter(data, Copy::to_device, queue);
    std::ranges::fill(data, -1);
    exit(data, Copy::to_host, QueueChoice::after_queued());
    REQUIRE((data == expected));
  }
  CHECK(uploads == downloads);
  CHECK((downloads > 2) == (available_cores() > 1));

  uploads_fail = true;
  CHECK_THROWS_WITH(enter(data, Copy::to_device, queue),
                    Catch::Contains("could not copy to the device"));
}

}  // namespace
}  // namespace ferry::test
