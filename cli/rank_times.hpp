// How device time is spread over a job's ranks.
#pragma once

#include <map>
#include <string>

#include "cli/merge.hpp"

namespace ferry::cli {

class RankTimes {
 public:
  /// `files` are all that are merged, in order.
  explicit RankTimes(const std::vector<RankFile>& files) : ranks_(files.back().rank_index + 1) {}

  /// In the order of the files.
  void add(const RankFile& file, double seconds);

  [[nodiscard]] double least() const;
  [[nodiscard]] double most() const { return most_; }
  /// By how much the most lies above the mean, as a share of that.
  [[nodiscard]] double imbalance() const;
  [[nodiscard]] std::string slowest() const;
  /// The last lines of a table.
  [[nodiscard]] std::string verdict() const;

 private:
  std::size_t ranks_;
  /// Only the ranks that have any, since a line may be one rank's alone.
  std::map<std::size_t, double> by_rank_;
  double sum_ = 0;
  double most_ = 0;
  std::string_view slowest_;
};

}  // namespace ferry::cli
