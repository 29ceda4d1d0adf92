# Draws the ratios that samples.awk has gathered as bars, on a scale that doubles, and sets the status.

function x_of(value) { return 240 + 70 * log(value < 0.5 ? 0.5 : value > 32 ? 32 : value) / log(2) }

function short_device(   words) { split(device, words, ","); return words[1] }

function draw(file,   colours, height, b, w, y, tick, value, left) {
  split("#1f6fb2 #d9822b #3f9b5c", colours)
  height = 64 + workload_count * (14 * build_count + 8)
  printf "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='%d' font-family='sans-serif' font-size='12'>\n", height >file
  print "<rect width='100%' height='100%' fill='white'/>" >file
  printf "<text x='10' y='18' font-weight='bold'>Speed on Ferry over the stock runtime, same binary, %s</text>\n",
    short_device() >file
  for (tick = 0.5; tick <= 32; tick *= 2) {
    printf "<path d='M%d 44V%d' stroke='%s'/>", x_of(tick), height - 18, tick == 1 ? "#444" : "#ddd" >file
    printf "<text x='%d' y='%d' text-anchor='middle'>%g×</text>\n", x_of(tick), height - 4, tick >file
  }
  for (b = 1; b <= build_count; b++)
    printf "<text x='%d' y='36' fill='%s'>■ %s</text>\n", 120 * b - 110, colours[b], title(builds[b]) >file
  for (w = 1; w <= workload_count; w++) {
    y = 48 + (w - 1) * (14 * build_count + 8)
    printf "<text x='160' y='%d' text-anchor='end'>%s</text>\n", y + 7 * build_count + 3, workloads[w] >file
    for (b = 1; b <= build_count; b++) {
      value = ratio(builds[b], workloads[w])
      if (value > 0) {
        left = x_of(value < 1 ? value : 1)
        printf "<rect x='%d' y='%d' width='%d' height='12' fill='%s'/>", left, y, x_of(value < 1 ? 1 : value) - left, colours[b] >file
        printf "<text x='%d' y='%d'>%.1f</text>\n", x_of(value < 1 ? 1 : value) + 4, y + 10, value >file
      }
      y += 14
    }
  }
  print "</svg>" >file
}

END {
  if (ENVIRON["CHART"] != "" && ENVIRON["PART"] ~ /host|gpu/) draw(ENVIRON["CHART"])
  exit failed
}
