{ window = int($5 / 5); count[window]++; sum[window] += $3 }
END {
  for (window in count) { print window, count[window], sum[window] / count[window]; total += count[window] }
  print "total", total
}
