// GCC writes both tables in one order. But it defines a `link` variable's pointer in the midst of
// the image's, and older assemblers move each definition, along with the names in front of it. So
// the table falls into runs, each ended by such a variable, that stay whole but change places.
#include "runtime/frontends/gcc/variable_pairing.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/values.hpp"

namespace ferry::gcc {
namespace {

/// A symbol of either side, taken apart.
struct Name {
  explicit Name(std::string_view symbol) : base(symbol.substr(0, symbol.find('@'))) {
    std::ranges::replace(base, '.', '$');
    if (const std::size_t place = base.find("$linkptr"); place != std::string::npos) {
      is_link_pointer = true;
      base.resize(place);
    }
    constexpr std::string_view mark = "$lto_priv$";
    if (const std::size_t place = base.find(mark); place != std::string::npos) {
      number = parse_count(base.substr(place + mark.size()));
      base.resize(place);
    }
  }

  std::string base;
  bool is_link_pointer = false;
  /// Static variables of one name are numbered in the order of their files, and so of the table.
  std::optional<std::uint64_t> number;
};

/// What is known of a variable on one side.
struct Traits {
  bool is_link;
  std::size_t bytes;
  /// Empty if there is none.
  std::vector<std::string> names{};
};

bool may_be_same(const Traits& host, const Traits& device) {
  if (host.is_link != device.is_link) return false;
  if (!host.is_link && host.bytes != 0 && host.bytes != device.bytes) return false;
  return host.names.empty() || std::ranges::count(host.names, device.names.front()) > 0;
}

/// Gives both sides the same names. Static namesakes get their places among each other as well.
class Namer {
 public:
  explicit Namer(std::span<const DeviceVariable> device) {
    for (const DeviceVariable& variable : device) {
      const Name name(variable.name);
      namesakes_[name.base].numbers.insert(name.number);
    }
    // The host's symbols do not say where among them a global namesake belongs.
    std::erase_if(namesakes_, [](const auto& entry) { return !*entry.second.numbers.begin(); });
  }

  /// In the order of the table.
  Traits describe(const HostVariable& variable) {
    Traits traits{variable.is_link, variable.range.size};
    for (const std::string& symbol : variable.symbols) {
      std::string& name = traits.names.emplace_back(Name(symbol).base);
      if (const auto found = namesakes_.find(name); found != namesakes_.end())
        name += text(" {}", found->second.seen_on_host++);
    }
    return traits;
  }

  Traits describe(const DeviceVariable& variable) {
    Name name(variable.name);
    if (const auto found = namesakes_.find(name.base); found != namesakes_.end()) {
      const auto& numbers = found->second.numbers;
      name.base += text(" {}", std::distance(numbers.begin(), numbers.find(name.number)));
    }
    return {name.is_link_pointer, variable.range.size, {name.base}};
  }

  template <class Variable>
  std::vector<Traits> describe_all(std::span<const Variable> variables) {
    std::vector<Traits> all;
    all.reserve(variables.size());
    for (const Variable& variable : variables) all.push_back(describe(variable));
    return all;
  }

 private:
  struct Namesakes {
    std::set<std::optional<std::uint64_t>> numbers;
    std::size_t seen_on_host = 0;
  };
  std::map<std::string, Namesakes> namesakes_;
};

struct Run {
  std::size_t first;
  std::size_t count;
};

std::vector<Run> runs_of(std::span<const HostVariable> host) {
  std::vector<Run> runs;
  for (std::size_t index = 0; index < host.size(); ++index) {
    if (index == 0 || host[index - 1].is_link) runs.push_back({index, 0});
    ++runs.back().count;
  }
  return runs;
}

/// Where the run lies among the device's variables that are left, if there is just one such place.
std::optional<std::size_t> only_place(std::span<const Traits> run, std::span<const Traits> device,
                                      const std::vector<bool>& taken) {
  std::optional<std::size_t> found;
  for (std::size_t place = 0; place + run.size() <= device.size(); ++place) {
    std::size_t matched = 0;
    while (matched < run.size() && !taken[place + matched] &&
           may_be_same(run[matched], device[place + matched])) {
      ++matched;
    }
    if (matched < run.size()) continue;
    if (found) return {};
    found = place;
  }
  return found;
}

Error refusal_for(const HostVariable& variable) {
  const bool has_name = !variable.symbols.empty();
  return Error(
      "cannot tell which variable of the program's PTX is {} {}: beside `link` variables, GCC "
      "lists "
      "them in no fixed order; {}",
      has_name ? in_quotes(variable.symbols.front()) : "the host's",
      range_text(variable.range.begin, variable.range.size),
      has_name ? "give each declared variable a name of its own, and compile all files with the "
                 "same -foffload"
               : "Ferry needs their symbols, so do not strip the program");
}

std::vector<std::size_t> pair_by_position(std::span<const HostVariable> host,
                                          std::span<const DeviceVariable> device) {
  for (std::size_t index = 0; index < host.size(); ++index) {
    if (device[index].range.size >= host[index].range.size) continue;
    throw Error(
        "the variable {} has {} in the program's PTX, but {} on the host; were all its files "
        "compiled with the same -foffload?",
        in_quotes(device[index].name), size_text(device[index].range.size),
        size_text(host[index].range.size));
  }
  std::vector<std::size_t> partners(host.size());
  std::iota(partners.begin(), partners.end(), 0);
  return partners;
}

}  // namespace

std::vector<std::size_t> pair_variables(std::span<const HostVariable> host,
                                        std::span<const DeviceVariable> device) {
  if (std::ranges::none_of(host, &HostVariable::is_link)) return pair_by_position(host, device);
  std::vector<std::size_t> partners(host.size());
  std::vector<bool> taken(device.size());
  Namer namer(device);
  const std::vector<Traits> on_host = namer.describe_all(host);
  const std::vector<Traits> on_device = namer.describe_all(device);
  const auto place = [&](Run run) {
    const auto found =
        only_place(std::span(on_host).subspan(run.first, run.count), on_device, taken);
    if (!found) return false;
    for (std::size_t index = 0; index < run.count; ++index) {
      partners[run.first + index] = *found + index;
      taken[*found + index] = true;
    }
    return true;
  };
  // Each run that is placed leaves the others fewer places.
  std::vector<Run> open = runs_of(host);
  while (!open.empty()) {
    if (std::erase_if(open, place) == 0) throw refusal_for(host[open.front().first]);
  }
  return partners;
}

}  // namespace ferry::gcc
