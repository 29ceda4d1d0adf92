# Gathers lines of: build, side (such as stock, ferry or cuda), workload, figure, and ok or WRONG.
# A line that starts with # names the device.

function add(key, figure,   place) {
  for (place = ++count[key]; place > 1 && sorted[key, place - 1] > figure; place--)
    sorted[key, place] = sorted[key, place - 1]
  sorted[key, place] = figure
  in_round[key, count[key]] = figure
}

function median(build, side, workload,   key) {
  key = build SUBSEP side SUBSEP workload
  return sorted[key, int((count[key] + 1) / 2)]
}

# Half of the samples lie in a range of this many per cent of the median.
function spread(build, side, workload,   key, skipped, middle) {
  key = build SUBSEP side SUBSEP workload
  skipped = int(count[key] / 4)
  middle = median(build, side, workload)
  return middle > 0 ? 100 * (sorted[key, count[key] - skipped] - sorted[key, 1 + skipped]) / middle : 0
}

# 0 if a side has no time.
function ratio(build, workload,   ferry) {
  ferry = median(build, "ferry", workload)
  return ferry > 0 ? median(build, "stock", workload) / ferry : 0
}

# The median of what the side takes more than stock in the same round, and its 95% interval. The
# machine's speed drifts by far more than that between rounds.
function extra_cost(build, side, workload,   key, stock, costs, rounds, round, skipped) {
  key = build SUBSEP side SUBSEP workload
  stock = build SUBSEP "stock" SUBSEP workload
  costs = build SUBSEP side " over stock" SUBSEP workload
  rounds = count[key]
  if (rounds == 0 || rounds != count[stock]) return ""
  for (round = 1; round <= rounds; round++) add(costs, 100 * (in_round[key, round] / in_round[stock, round] - 1))
  skipped = rounds < 6 ? 0 : int((rounds - 1) / 2 - 0.98 * sqrt(rounds))
  return sprintf("%.1f%% ± %.1f", median(build, side " over stock", workload),
    (sorted[costs, rounds - skipped] - sorted[costs, 1 + skipped]) / 2)
}

function title(build) { gsub("_", " ", build); return build }

/^# / { device = substr($0, 3); next }
$5 != "ok" { print "benchmarks: failed: " $0 >"/dev/stderr"; failed = 1; next }
{ add($1 SUBSEP $2 SUBSEP $3, $4 + 0) }
$2 == "cuda" { has_cuda = 1; next }
!($1 in is_build) { is_build[$1]; builds[++build_count] = $1 }
!($3 in is_workload) { is_workload[$3]; workloads[++workload_count] = $3 }
{ has[$1, $3] }
