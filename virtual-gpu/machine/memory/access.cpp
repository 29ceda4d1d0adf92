#include "virtual-gpu/machine/memory/access.hpp"

#include <sys/mman.h>

#include <array>
#include <cstring>

#include "virtual-gpu/machine/fault.hpp"

namespace virtual_gpu::machine {
namespace {

using ptx::Window;

std::string bytes_text(std::uint64_t count) {
  return std::to_string(count) + (count == 1 ? " byte" : " bytes");
}

std::string name_of(const Region& region) {
  const std::string size = bytes_text(region.bytes);
  if (region.kind == Region::Kind::variable)
    return "the variable " + region.name + " (" + size + ")";
  if (region.kind == Region::Kind::heap) return "a block of " + size + " from malloc";
  return "an allocation of " + size;
}

bool is_mapped_on_host(std::uint64_t address) {
  unsigned char is_resident = 0;
  return mincore(reinterpret_cast<void*>(address & ~4095ULL), 1, &is_resident) == 0;
}

std::string describe_global(const MemoryMap& memory, std::uint64_t address) {
  constexpr std::uint64_t page = 4096;
  if (address < page) return "through a null pointer";
  const std::shared_ptr<const Region> below = memory.at_or_below(address);
  const std::shared_ptr<const Region> above = memory.above(address);
  if (below && address - below->begin < below->bytes) return "which is another device's memory";
  const std::uint64_t past = below ? address - below->begin - below->bytes : ~0ULL;
  const std::uint64_t before = above ? above->begin - address : ~0ULL;
  // Blocks from malloc lie among the host's own.
  const auto is_near = [&](const Region& region, std::uint64_t distance) {
    return distance < (region.kind == Region::Kind::heap ? 64 : page);
  };
  if (below && past <= before && is_near(*below, past)) {
    return "outside device memory: " + bytes_text(past) + " past the end of " + name_of(*below);
  }
  if (above && before <= 64) {
    return "outside device memory: " + bytes_text(before) + " before " + name_of(*above);
  }
  if (is_mapped_on_host(address)) return "which is host memory. Map the data that it points to";
  return "outside device memory";
}

[[noreturn]] void refuse(const Core& core, std::uint64_t address, unsigned lane, Access access) {
  constexpr std::array verbs{"reads ", "writes ", "updates "};
  const std::string deed = verbs.at(static_cast<std::size_t>(access.kind)) +
                           bytes_text(access.alignment) + " at " + hexadecimal(address) + ", ";
  const std::uint64_t local = address - ptx::base_of(Window::local);
  if (-local <= most_local_bytes && local != 0) {
    throw Trap{FaultKind::stack_overflow, lane, deed + "below its stack, which has overflowed"};
  }
  std::string place;
  if (ptx::is_in(Window::local, address)) {
    place = "beyond the " + bytes_text(core.frame->local_end) + " of its stack";
  } else if (ptx::is_in(Window::shared, address)) {
    place = "beyond the " + bytes_text(core.shared.size()) + " of its block's shared memory";
  } else {
    place = describe_global(*core.launch.memory, address);
  }
  throw Trap{FaultKind::illegal_address, lane, deed + place};
}

}  // namespace

std::byte* locate_slowly(Core& core, Span& hint, std::uint64_t address, unsigned lane,
                         Access access) {
  const Span span = ptx::is_in(Window::shared, address)
                        ? Span{ptx::base_of(Window::shared), core.shared.size(), core.shared.data()}
                        : core.regions.find(address);
  const bool is_local = address - ptx::base_of(Window::local) < core.frame->local_end;
  if (address % access.alignment != 0 && (is_local || span.holds(address, 1))) {
    throw Trap{FaultKind::misaligned_address, lane,
               "touches " + bytes_text(access.alignment) + " at " + hexadecimal(address) +
                   ", which is misaligned. A GPU needs each value at a multiple of its size"};
  }
  if (!span.holds(address, access.bytes)) refuse(core, address, lane, access);
  hint = span;
  return span.at(address);
}

std::uint64_t read_value(Core& core, std::uint64_t address, unsigned lane, unsigned bytes) {
  std::uint64_t value = 0;
  const Access access{Access::Kind::read, bytes, bytes};
  std::memcpy(&value, locate(core, core.regions.hint(nullptr), address, lane, access), bytes);
  return value;
}

std::string read_string(Core& core, std::uint64_t address, unsigned lane, std::size_t most_bytes) {
  std::string text;
  while (text.size() < most_bytes) {
    const auto letter = static_cast<char>(read_value(core, address + text.size(), lane, 1));
    if (letter == '\0') break;
    text += letter;
  }
  return text;
}

}  // namespace virtual_gpu::machine
