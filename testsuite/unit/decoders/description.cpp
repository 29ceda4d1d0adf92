#include "testsuite/unit/decoders/description.hpp"

#include <algorithm>

namespace ferry::test {
namespace {

template <class Enum>
std::string word_for(Enum value, std::initializer_list<const char*> words) {
  return words.begin()[static_cast<std::size_t>(value)];
}

std::string word_if(bool holds, const std::string& word) { return holds ? " " + word : ""; }

class Describer {
 public:
  explicit Describer(const std::vector<Variable>& variables) : variables_(variables) {}

  [[nodiscard]] std::string address(HostAddress address) const {
    const Variable* variable = holder_of(address);
    if (variable == nullptr) return std::to_string(address);
    const std::size_t offset = address - variable->range.begin;
    return "&" + variable->name + (offset == 0 ? "" : "+" + std::to_string(offset));
  }

  [[nodiscard]] std::string range(HostRange range) const {
    const Variable* variable = holder_of(range.begin);
    if (variable != nullptr && variable->range == range) return variable->name;
    return address(range.begin).substr(variable == nullptr ? 0 : 1) + ":" +
           std::to_string(range.size);
  }

  [[nodiscard]] std::string item(const Item& item) const {
    return range(item.range) + word_for(item.copy, {"", " to", " from", " tofrom"}) +
           word_for(item.if_absent, {"", " if-present", " present", " adopt", " note"}) +
           word_if(item.counter == Counter::structured, "structured") +
           word_if(item.counter == Counter::none, "uncounted") +
           word_if(item.group != no_index, "member") + word_if(item.always, "always") +
           word_if(item.implicit, "implicit") + word_if(item.skips_parts, "skips-parts") +
           word_if(item.holds_pointers, "holds-pointers") +
           word_if(item.returns_if_changed, "returns-if-changed") +
           word_if(item.finalize, "finalize");
  }

  [[nodiscard]] std::string link(const Link& link) const {
    return "link " + range(link.slot) +
           word_if(link.value != 0, "= " + address(link.value) + " into " + range(link.pointee)) +
           word_for(link.when, {" never", " counted", " if-new", " if-changed", " always"}) +
           word_for(link.if_absent, {"", " or-host-value", " or-null"}) +
           word_if(link.finalize, "finalize");
  }

  [[nodiscard]] std::string argument(const Argument& argument) const {
    const std::string kind =
        word_for(argument.kind, {"literal ", "device ", "copy ", "scratch ", "table "});
    if (argument.kind == Argument::Kind::literal) return kind + address(argument.value);
    if (argument.kind != Argument::Kind::address) return kind + range(argument.range);
    return kind + address(argument.value) + " by " + range(argument.range) +
           word_for(argument.if_absent, {"", " or-null", " or-fail"});
  }

 private:
  [[nodiscard]] const Variable* holder_of(HostAddress address) const {
    const auto found = std::ranges::find_if(
        variables_, [address](const Variable& one) { return one.range.contains(address); });
    return found == variables_.end() ? nullptr : &*found;
  }

  const std::vector<Variable>& variables_;
};

}  // namespace

Description::Description(const Construct& construct, const std::vector<Variable>& variables) {
  const Describer describe(variables);
  for (const Item& item : construct.items) maps.push_back(describe.item(item));
  for (const Link& link : construct.links) maps.push_back(describe.link(link));
  for (const HostRange gap : construct.gaps) maps.push_back("gap " + describe.range(gap));
  for (const auto& [base, section] : construct.bases)
    maps.push_back("base " + describe.address(base) + " of " + describe.address(section));
  for (const std::uint32_t index : construct.parameters)
    arguments.push_back(describe.argument(construct.arguments.at(index)));
  if (!arguments.empty()) return;
  for (const Argument& argument : construct.arguments)
    arguments.push_back(describe.argument(argument));
}

}  // namespace ferry::test
