module github.com/benchpipe/benchpipe/cmd/bench-run

go 1.26.0

require github.com/benchpipe/benchpipe/pkg v0.0.0

require golang.org/x/text v0.44.0 // indirect

replace github.com/benchpipe/benchpipe/pkg => ../../pkg
