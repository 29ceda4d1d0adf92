#include "runtime/frontends/gcc/porting/missed_attachment.hpp"

#include <algorithm>

#include "runtime/base/text.hpp"
#include "runtime/source/site_warnings.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry::gcc {

void warn_if_it_cannot_attach(Device& device, const Construct& construct, const Link& link) {
  const HostRange slot{link.slot.begin, pointer_bytes};
  const auto maps = [&](HostRange range) {
    return std::ranges::any_of(construct.items,
                               [range](const Item& item) { return item.range.overlaps(range); });
  };
  if (link.value == 0 || maps(slot) || !maps(link.pointee) || device.present().find(slot)) return;
  warn_once(Warning::missed_attachment, static_cast<HostAddress>(current_site()), [&] {
    const VariableNames names;
    const std::string holder = names.name_of(slot, nullptr);
    return std::vector{
        text("the pointer to {} cannot be attached, since the pointer itself, at {:#x}{}, is not "
             "mapped; "
             "the kernel is likely to fault",
             names.describe(link.pointee, nullptr), slot.begin,
             holder.empty() ? "" : " in " + in_quotes(holder)),
        text("try: map the whole of {} beside the section, in place of single members",
             holder.empty() ? "its struct" : in_quotes(holder))};
  });
}

}  // namespace ferry::gcc
