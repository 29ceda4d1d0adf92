#include "runtime/base/site.hpp"

#include "runtime/base/stack_frames.hpp"

namespace ferry {
namespace {

[[gnu::cold]] Site site_from_stack() {
  const std::vector<StackFrame> frames = programs_frames(1);
  return frames.empty() ? Site::unknown : Site{frames.front().return_address};
}

}  // namespace

Site InEntryPoint::current_site() {
  if (innermost == nullptr) return Site::unknown;
  for (const InEntryPoint* scope = innermost; scope != nullptr; scope = scope->outer_) {
    if (!is_ferrys_code(static_cast<HostAddress>(scope->entry_.site))) return scope->entry_.site;
  }
  return site_from_stack();
}

}  // namespace ferry
