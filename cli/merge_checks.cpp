#include <map>
#include <set>

#include "cli/merge.hpp"
#include "runtime/base/text.hpp"

namespace ferry::cli {
namespace {

/// One cause, in the words of the first rank that has met it.
struct JoinedFinding {
  Json finding;
  std::set<std::int64_t> ranks{};
};

class JoinedFindings {
 public:
  /// Ranks may meet the lines of one cause in different orders, so any line in common joins two.
  void add(const Json& finding, const Json& rank) {
    auto kind = finding.at("kind").get<std::string>();
    // One line may have a race on each of its variables.
    if (finding.contains("threads")) kind += ' ' + finding.at("variable").get<std::string>();
    auto places = finding.value("also_at", std::vector<std::string>());
    places.insert(places.begin(), finding.at("location").get<std::string>());
    const auto known = std::ranges::find_if(
        places, [&](const std::string& place) { return index_.contains({kind, place}); });
    const std::size_t number = known == places.end() ? all_.size() : index_.at({kind, *known});
    if (number == all_.size()) {
      all_.push_back({finding});
      all_.back().finding["also_at"] = Json::array();
      index_.emplace(std::pair(kind, places.front()), number);
    }
    for (const std::string& place : places) {
      if (index_.emplace(std::pair(kind, place), number).second)
        all_[number].finding["also_at"].push_back(place);
    }
    if (rank.is_number()) all_[number].ranks.insert(rank.get<std::int64_t>());
  }

  [[nodiscard]] const std::vector<JoinedFinding>& all() const { return all_; }

 private:
  std::vector<JoinedFinding> all_;
  /// By kind and place.
  std::map<std::pair<std::string, std::string>, std::size_t> index_;
};

/// "ranks 0-3, 7: ".
std::string ranks_prefix(const std::set<std::int64_t>& ranks) {
  std::string list;
  for (auto next = ranks.begin(); next != ranks.end();) {
    const std::int64_t first = *next;
    std::int64_t last = first;
    for (++next; next != ranks.end() && *next - 1 == last; ++next) ++last;
    list += text("{}{}{}", list.empty() ? "" : ", ", first, last == first ? "" : text("-{}", last));
  }
  return ranks.empty() ? "" : text("rank{} {}: ", ranks.size() == 1 ? "" : "s", list);
}

std::string finding_text(const JoinedFinding& joined) {
  const Json& finding = joined.finding;
  const auto field = [&](const char* key) { return escaped(finding.at(key).get<std::string>()); };
  const bool is_note = finding.at("is_note").get<bool>();
  std::string lines =
      text("{}: {}{}: {} [{}]\n", is_note ? "note" : "check", ranks_prefix(joined.ranks),
           field("location"), field("message"), field("kind"));
  if (is_note) return lines;
  if (!finding.at("kernel").is_null())
    lines += text("  in the kernel launched at {}\n", field("kernel"));
  if (!finding.at("mapped_at").is_null()) lines += text("  mapped at {}\n", field("mapped_at"));
  std::string others;
  for (const Json& place : finding.at("also_at"))
    others += (others.empty() ? "" : ", ") + escaped(place.get<std::string>());
  if (!others.empty()) lines += text("  also at {}\n", others);
  return lines + text("  mend: {}\n", field("mend"));
}

}  // namespace

std::string merge_checks(const std::vector<RankFile>& files, std::ostream& json) {
  JoinedFindings joined;
  Json ranks = Json::array();
  std::uint64_t suppressed = 0;
  for (const RankFile& file : files) {
    const Json rank = file.document.value("rank", Json());
    std::size_t bugs = 0;
    for (const Json& finding : file.document.at("findings").get_ref<const Json::array_t&>()) {
      joined.add(finding, rank);
      bugs += finding.at("is_note").get<bool>() ? 0U : 1U;
    }
    const auto left_out = file.document.at("suppressed").get<std::uint64_t>();
    suppressed += left_out;
    ranks.push_back({{"rank", rank}, {"findings", bugs}, {"suppressed", left_out}});
    if (file.document.contains("process")) ranks.back()["process"] = file.document["process"];
    if (file.is_incomplete) ranks.back()["incomplete"] = true;
  }

  Json all{
      {"format", 1}, {"ranks", ranks}, {"findings", Json::array()}, {"suppressed", suppressed}};
  std::string table;
  std::size_t bugs = 0;
  for (const JoinedFinding& one : joined.all()) {
    table += finding_text(one);
    bugs += one.finding["is_note"] == true ? 0U : 1U;
    all["findings"].push_back(one.finding);
    all["findings"].back()["ranks"] = one.ranks;
  }
  if (std::ranges::any_of(files, &RankFile::is_incomplete)) all["incomplete"] = true;
  json << json_text(all, 1) << '\n';
  const std::size_t rank_count = files.back().rank_index + 1;
  return table + text("check: {} finding{} in {} rank{}{}\n", bugs, bugs == 1 ? "" : "s",
                      rank_count, rank_count == 1 ? "" : "s",
                      suppressed == 0 ? "" : text(", and {} suppressed", suppressed));
}

}  // namespace ferry::cli
