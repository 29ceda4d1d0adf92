#include "runtime/device/work_history.hpp"

#include "runtime/base/text.hpp"

namespace ferry {

std::vector<std::string> WorkHistory::describe_after(std::uint64_t completed) const {
  std::vector<std::string> lines;
  if (forgotten_sequence_ > completed) lines.emplace_back("(earlier work)");
  for (std::size_t age = 0; age < recent_.size(); ++age) {
    const Work& work = recent_[(count_ + age) % recent_.size()];
    if (work.sequence <= completed) continue;
    std::string& line = lines.emplace_back(work.action);
    if (!work.kernel.empty()) line += text(" {}", in_quotes(work.kernel));
    if (work.bytes_to_device > 0)
      line += text(", {} to the device", size_text(work.bytes_to_device));
    if (work.bytes_to_host > 0) line += text(", {} to the host", size_text(work.bytes_to_host));
  }
  return lines;
}

}  // namespace ferry
