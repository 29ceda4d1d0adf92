#include "runtime/device/queues/work_history.hpp"

#include <algorithm>

#include "runtime/base/text.hpp"
#include "runtime/source/site_warnings.hpp"
#include "runtime/source/source_location.hpp"

namespace ferry {
namespace {

std::string kernel_name(const Work& work) {
  const std::string symbol = work.function == 0 ? "" : function_symbol_at(work.function);
  return in_quotes(symbol.empty() ? work.kernel : symbol);
}

}  // namespace

std::vector<Work> WorkHistory::after(std::uint64_t completed) const {
  std::vector<Work> result;
  for (std::size_t age = 0; age < recent_.size(); ++age) {
    const Work& work = recent_[(count_ + age) % recent_.size()];
    if (work.sequence > completed) result.push_back(work);
  }
  return result;
}

std::vector<std::string> describe(const std::vector<PendingWork>& pending) {
  std::vector<std::string> lines;
  for (const auto& [queue, is_partial, list] : pending) {
    lines.push_back(queue + ":");
    if (is_partial) lines.emplace_back("  (earlier work)");
    for (const Work& work : list) {
      std::string& line = lines.emplace_back(text("  {}", work.action));
      if (!work.kernel.empty()) line += " " + kernel_name(work);
      if (work.bytes_to_device > 0)
        line += text(", {} to the device", size_text(work.bytes_to_device));
      if (work.bytes_to_host > 0) line += text(", {} to the host", size_text(work.bytes_to_host));
      line += ", from " + locate(work.site).place();
    }
  }
  return lines;
}

std::vector<std::string> describe_suspects(const std::vector<PendingWork>& pending,
                                           const std::vector<HostAddress>& running) {
  std::vector<Work> kernels;
  for (const PendingWork& queue : pending) {
    std::ranges::copy_if(queue.work, std::back_inserter(kernels),
                         [](const Work& work) { return !work.kernel.empty(); });
  }
  const auto is_elsewhere = [&](const Work& work) {
    return std::ranges::count(running, work.function) == 0;
  };
  const bool is_certain = !std::ranges::all_of(kernels, is_elsewhere);
  if (is_certain) std::erase_if(kernels, is_elsewhere);

  std::vector<std::string> lines;
  std::size_t suspects = 0;
  for (const Work& work : kernels) {
    std::string line = text("{} kernel {}, launched at {}",
                            is_certain ? "in the" : "not known to have finished: the",
                            kernel_name(work), locate(work.site).full());
    if (std::ranges::count(lines, line) > 0) continue;
    lines.push_back(std::move(line));
    ++suspects;
    for (const std::string& warning : warnings_at(work.site)) lines.push_back("  " + warning);
  }
  if (!is_certain && std::ranges::any_of(pending, &PendingWork::is_partial)) {
    lines.emplace_back("and perhaps earlier ones");
    ++suspects;
  }
  if (suspects > 1) lines.emplace_back("to learn which of them failed, use `ferry run --blocking`");
  return lines;
}

}  // namespace ferry
