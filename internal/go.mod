module github.com/benchpipe/benchpipe/internal

go 1.26.0

require golang.org/x/text v0.44.0

require (
	github.com/benchpipe/benchpipe/pkg v0.0.0
	github.com/klauspost/compress v1.20.5
)

replace github.com/benchpipe/benchpipe/pkg => ../pkg
