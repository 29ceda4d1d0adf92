#include "runtime/frontends/gcc/porting/declared_array.hpp"

#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/binary/loaded_object.hpp"
#include "runtime/frontends/abi/gfortran_descriptor.hpp"
#include "runtime/source/stack_frames.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry::gcc {
namespace {

/// Empty unless the words are what ALLOCATE leaves in a descriptor. Any other variable may have the
/// same size.
HostRange allocation_in(const std::vector<std::uint64_t>& words) {
  const auto& array = *reinterpret_cast<const fortran::Descriptor*>(words.data());
  if (array.data == nullptr || array.version != 0 ||
      std::cmp_not_equal(array.rank, fortran::rank_for(words.size() * sizeof(std::uint64_t))))
    return {};
  std::uint64_t elements = 1;
  auto origin = static_cast<std::uint64_t>(array.offset);
  for (const fortran::Dimension& dimension : array.dimensions()) {
    if (std::cmp_not_equal(dimension.stride, elements)) return {};
    origin += elements * static_cast<std::uint64_t>(dimension.lower);
    elements *= dimension.extent();
  }
  const HostRange data = HostRange::of(array.data, elements * array.element_bytes);
  // A pointer has such a descriptor too.
  const bool is_allocated =
      origin == 0 && data.valid() && !is_static(data.begin) && !own_stack().contains(data.begin);
  return is_allocated ? data : HostRange{};
}

std::size_t hash_of(const void* bytes, std::size_t size) {
  return std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
}

bool has_device_written(Device& device, const DeviceCopy& copy) {
  std::string values(copy.data.size, 0);
  device.download(HostRange::of(values.data(), values.size()), copy.block->address,
                  QueueChoice::after_queued());
  return hash_of(values.data(), values.size()) != copy.first_hash;
}

}  // namespace

void DeviceCopy::release(Device& device) const {
  device.present().undeclare(data.begin);
  device.user_memory().free_for_image(*block);
}

DeclaredArray::DeclaredArray(HostRange descriptor)
    : descriptor_(descriptor), words_(descriptor.size / sizeof(std::uint64_t)) {}

bool DeclaredArray::follow(Device& device, std::vector<DeviceCopy>& left) {
  const void* now = to_pointer(descriptor_.begin);
  if (std::memcmp(words_.data(), now, descriptor_.size) == 0) return false;
  std::vector<std::uint64_t> words(words_.size());
  std::memcpy(words.data(), now, descriptor_.size);
  const HostRange data = allocation_in(words);
  // While another thread's kernel runs on the host device, the variable shows the device's value.
  if (!data.empty() && device.info().runs_host_code != 0 &&
      device.user_memory().knows(DeviceAddress{data.begin}))
    return false;

  words_ = std::move(words);
  data_ = data;
  state_ = data.empty() ? State::unallocated : State::awaited;
  if (copy_ && data.empty()) send_descriptor(device);
  let_go(left);
  return true;
}

void DeclaredArray::let_go(std::vector<DeviceCopy>& left) {
  if (copy_) left.push_back(*copy_);
  copy_.reset();
}

bool DeclaredArray::take_over(Device& device, const DeviceCopy& copy) {
  if (state_ != State::awaited || data_ != copy.data) return false;
  copy_ = copy;
  state_ = copy.first_hash ? State::offered : State::in_use;
  send_descriptor(device);
  return true;
}

/// It starts with the host's values, on which a program that was written for libgomp may count.
bool DeclaredArray::create(Device& device) {
  Block* block = device.user_memory().allocate_for_image(data_.size);
  if (block == nullptr) return false;
  device.upload(block->address, data_, QueueChoice::blocking());
  if (device.present().declare({data_, block->address}, to_pointer(data_.begin))) {
    copy_ = DeviceCopy{data_, block};
  } else {
    device.user_memory().free_for_image(*block);
  }
  send_descriptor(device);
  return true;
}

void DeclaredArray::send_descriptor(Device& device) const {
  const HostAddress value = words_.front();
  LocalConstruct construct(0);
  construct->add(Link{.slot = descriptor_,
                      .value = value,
                      .pointee = {value, 1},
                      .when = Attach::always,
                      .if_absent = Link::IfAbsent::host_value});
  device.enter(*construct, QueueChoice::after_queued());
}

void DeclaredArray::offer(Device& device) {
  if (device.present().mappings_in(data_).empty()) create(device);
  if (copy_) copy_->first_hash = hash_of(to_pointer(data_.begin), data_.size);
  state_ = copy_ ? State::offered : State::programs_own;
}

void DeclaredArray::use(Device& device) {
  if (!copy_ && !device.present().holder_of(data_.begin) &&
      device.present().mappings_in(data_).empty() && !create(device)) {
    throw Error("out of device memory on {}: no room for {}, which is under `declare create`",
                device.backend().label(), VariableNames().describe(data_, nullptr));
  }
  if (copy_) copy_->first_hash.reset();
  state_ = copy_ ? State::in_use : State::programs_own;
}

void DeclaredArray::leave_to_program(Device& device) {
  if (copy_ && has_device_written(device, *copy_)) return use(device);
  if (copy_) copy_->release(device);
  copy_.reset();
  state_ = State::programs_own;
}

}  // namespace ferry::gcc
