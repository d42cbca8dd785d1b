module github.com/benchpipe/benchpipe/cmd/bench-agg

go 1.26.0

require github.com/benchpipe/benchpipe/pkg v0.0.0

replace github.com/benchpipe/benchpipe/pkg => ../../pkg
