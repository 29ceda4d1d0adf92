#include "virtual-gpu/machine/handlers/system_calls.hpp"

#include <string>

#include "virtual-gpu/machine/fault.hpp"
#include "virtual-gpu/machine/handlers/print.hpp"
#include "virtual-gpu/machine/memory/access.hpp"

namespace virtual_gpu::machine {
namespace {

std::uint64_t argument(const Core& core, const ptx::CallSite& site, std::size_t index,
                       unsigned lane) {
  return index < site.arguments.size() ? core.value(site.arguments[index])[lane] : 0;
}

void give(const Core& core, const ptx::CallSite& site, unsigned lane, std::uint64_t value) {
  if (!site.results.empty()) core.result(site.results.front())[lane] = value;
}

void call_vprintf(Core& core, const ptx::CallSite& site, unsigned lane) {
  const std::uint64_t format = argument(core, site, 0, lane);
  give(core, site, lane,
       to_bits(format == 0 ? -1 : print(core, lane, format, argument(core, site, 1, lane))));
}

void call_malloc(Core& core, const ptx::CallSite& site, unsigned lane) {
  give(core, site, lane, core.launch.heap->allocate(argument(core, site, 0, lane)));
}

void call_free(Core& core, const ptx::CallSite& site, unsigned lane) {
  const std::uint64_t address = argument(core, site, 0, lane);
  if (address == 0) return;
  if (!core.launch.heap->free(address)) {
    throw Trap{FaultKind::illegal_address, lane,
               "frees " + hexadecimal(address) + ", which malloc did not give or is already free"};
  }
  core.regions.forget();
}

void call_assertfail(Core& core, const ptx::CallSite& site, unsigned lane) {
  const auto text = [&](std::size_t index) {
    return read_string(core, argument(core, site, index, lane), lane, 200);
  };
  throw Trap{FaultKind::assertion, lane,
             "fails the assertion `" + text(0) + "` of " + text(1) + ":" +
                 std::to_string(from_bits<std::uint32_t>(argument(core, site, 2, lane)))};
}

}  // namespace

SystemCall system_call_named(std::string_view name) {
  if (name == "vprintf") return call_vprintf;
  if (name == "malloc") return call_malloc;
  if (name == "free") return call_free;
  return name == "__assertfail" ? call_assertfail : nullptr;
}

}  // namespace virtual_gpu::machine
