module github.com/benchpipe/benchpipe/internal

go 1.26.0
