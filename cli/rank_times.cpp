#include "cli/rank_times.hpp"

#include <algorithm>

#include "runtime/base/text.hpp"

namespace ferry::cli {

void RankTimes::add(const RankFile& file, double seconds) {
  sum_ += seconds;
  const double own = by_rank_[file.rank_index] += seconds;
  if (!slowest_.empty() && own <= most_) return;
  most_ = own;
  slowest_ = file.rank_label;
}

double RankTimes::least() const {
  if (by_rank_.size() < ranks_) return 0;
  return std::ranges::min_element(by_rank_, {}, &decltype(by_rank_)::value_type::second)->second;
}

double RankTimes::imbalance() const {
  return sum_ > 0 ? (most_ / (sum_ / static_cast<double>(ranks_))) - 1 : 0;
}

std::string RankTimes::slowest() const { return escaped(slowest_); }

std::string RankTimes::verdict() const {
  return text("\nimbalance: {} has {:.0f}% more device time than the mean\n", slowest(),
              100 * imbalance());
}

}  // namespace ferry::cli
