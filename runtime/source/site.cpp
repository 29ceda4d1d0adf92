#include "runtime/source/site.hpp"

namespace ferry {
namespace {

[[gnu::cold]] Site site_from_stack() {
  const std::vector<StackFrame> frames = programs_frames(1);
  return frames.empty() ? Site::unknown : Site{frames.front().return_address};
}

}  // namespace

Site InEntryPoint::outer_site() {
  for (const InEntryPoint* scope = innermost->outer_; scope != nullptr; scope = scope->outer_) {
    const Site site = scope->entry_.site();
    if (!is_ferrys_code(static_cast<HostAddress>(site))) return site;
  }
  return site_from_stack();
}

}  // namespace ferry
