BEGIN { FS = "\t" }
!/^#/ { window = int($2 / 5000000); count[window]++; sum[window] += $6 }
END {
  for (window in count) { print window, count[window], sum[window] / count[window]; total += count[window] }
  print "total", total
}
