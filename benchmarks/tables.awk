# Prints what samples.awk has gathered as Markdown.

# Nothing for a side that has not run.
function shown(figure) { return figure > 0 ? sprintf("%.2f", figure) : "" }

function print_calls(   b, w) {
  printf "\nDriver calls per operation on the virtual GPU: stock, Ferry\n\n| Workload |"
  for (b = 1; b <= build_count; b++) printf " %s |", title(builds[b])
  printf "\n|---|"
  for (b = 1; b <= build_count; b++) printf "--:|"
  for (w = 1; w <= workload_count; w++) {
    printf "\n| `%s` |", workloads[w]
    for (b = 1; b <= build_count; b++) {
      if (!((builds[b], workloads[w]) in has)) printf " |"
      else printf " %.1f, %.1f |", median(builds[b], "stock", workloads[w]), median(builds[b], "ferry", workloads[w])
    }
  }
  print ""
}

function print_times(build,   w, name, limit, logarithms, terms) {
  printf "\n%s on the %s\n\n", title(build), device
  print "| Workload | Stock, µs | Ferry, µs | Stock / Ferry | Spread: stock, Ferry |" (has_cuda ? " CUDA, µs | Ferry / CUDA |" : "")
  print "|---|--:|--:|--:|--:|" (has_cuda ? "--:|--:|" : "")
  for (w = 1; w <= workload_count; w++) {
    name = workloads[w]
    if (!((build, name) in has)) continue
    printf "| `%s` | %s | %s | %s | %d%%, %d%% |", name, shown(median(build, "stock", name)),
      shown(median(build, "ferry", name)), shown(ratio(build, name)), spread(build, "stock", name), spread(build, "ferry", name)
    limit = median("any", "cuda", name)
    if (limit > 0) printf " %.2f | %s |", limit, shown(median(build, "ferry", name) / limit)
    else if (has_cuda) printf " | |"
    print ""
    if (name !~ /^(descriptors|start_up|many_)/ && ratio(build, name) > 0) {
      logarithms += log(ratio(build, name))
      terms++
    }
  }
  if (terms > 0) printf "\nGeometric mean over %d workloads: %.2f\n", terms, exp(logarithms / terms)
}

function print_costs(   b, w, build, name) {
  print "\n| Build | Workload | Baseline, µs | Baseline again | All off | A profile |\n|---|---|--:|--:|--:|--:|"
  for (b = 1; b <= build_count; b++)
    for (w = 1; w <= workload_count; w++) {
      build = builds[b]
      name = workloads[w]
      if (!((build, name) in has)) continue
      printf "| %s | `%s` | %.2f | %s | %s | %s |\n", title(build), name, median(build, "stock", name),
        extra_cost(build, "control", name), extra_cost(build, "ferry", name), extra_cost(build, "profile", name)
    }
}

function print_check(   b, side, line) {
  print "\n| Build | Unchecked, µs | Checked, µs | Ratio | Unchecked, MiB | Checked, MiB | Ratio |\n|---|--:|--:|--:|--:|--:|--:|"
  for (b = 1; b <= build_count; b++) {
    line = "| " title(builds[b]) " |"
    for (side = 1; side <= 2; side++)
      line = line sprintf(" %.0f | %.0f | %.1f |", median(builds[b], "stock", workloads[side]),
        median(builds[b], "ferry", workloads[side]), 1 / ratio(builds[b], workloads[side]))
    print line
  }
}

function print_virtual(   b, build) {
  print "\nProcessor time for an element of a large loop\n"
  print "| Build | Plain loop at -O1, ns | Virtual GPU, ns | Ratio | Spread: plain, virtual |\n|---|--:|--:|--:|--:|"
  for (b = 1; b <= build_count; b++) {
    build = builds[b]
    if (ratio(build, "large_loop") == 0) continue
    printf "| %s | %.2f | %.2f | %.1f | %d%%, %d%% |\n", title(build), median(build, "stock", "large_loop"),
      median(build, "ferry", "large_loop"), 1 / ratio(build, "large_loop"), spread(build, "stock", "large_loop"),
      spread(build, "ferry", "large_loop")
  }
  printf "\nA GCC OpenMP program with one region starts and ends in %.3f s\n", median("GCC_OpenMP", "ferry", "start_up") / 1e6
}

# Each side's median, or else its least.
function print_pairs(heading, medians,   b, w, one, other) {
  print "\n" heading " Ratio |\n|---|---|--:|--:|--:|"
  for (b = 1; b <= build_count; b++)
    for (w = 1; w <= workload_count; w++) {
      if (!((builds[b], workloads[w]) in has)) continue
      one = medians ? median(builds[b], "stock", workloads[w]) : sorted[builds[b], "stock", workloads[w], 1]
      other = medians ? median(builds[b], "ferry", workloads[w]) : sorted[builds[b], "ferry", workloads[w], 1]
      printf "| %s | %s | %.3f | %.3f | %s |\n", title(builds[b]), title(workloads[w]), one, other, shown(one > 0 ? other / one : 0)
    }
}

# The workload's name is the smaller count.
function print_scale(   b, w, small, large) {
  print "\n| Case | Count | Processor time, ms | For ten times the count, ms | Ratio |\n|---|--:|--:|--:|--:|"
  for (b = 1; b <= build_count; b++)
    for (w = 1; w <= workload_count; w++) {
      small = sorted[builds[b], "small", workloads[w], 1]
      large = sorted[builds[b], "large", workloads[w], 1]
      if (small <= 0) continue
      printf "| %s | %d | %d | %d | %.1f |\n", title(builds[b]), workloads[w], small, large, large / small
      if (large <= 15 * small) continue
      print "benchmarks: failed: " title(builds[b]) " took more than fifteen times as long" >"/dev/stderr"
      failed = 1
    }
}

END {
  if (ENVIRON["PART"] == "calls") print_calls()
  else if (ENVIRON["PART"] == "eviction") print_pairs("On the " device "\n\n| Case | Figure | Plain LRU, or no flag | `--oversubscribe` |", 0)
  else if (ENVIRON["PART"] == "tasks") print_pairs("| Peer | µs for each task in a chain, or MiB | Peer | Ferry |", 1)
  else if (ENVIRON["PART"] == "tuner") print_pairs("On the " device "\n\n| Build | Workload | Fixed shapes, µs | `FERRY_TUNE=on`, µs |", 1)
  else if (ENVIRON["PART"] == "virtual") print_virtual()
  else if (ENVIRON["PART"] == "scale") print_scale()
  else if (ENVIRON["PART"] == "check") print_check()
  else if (ENVIRON["PART"] == "observers") print_costs()
  else for (place = 1; place <= build_count; place++) print_times(builds[place])
}
