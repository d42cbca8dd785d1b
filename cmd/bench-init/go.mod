module github.com/benchpipe/benchpipe/cmd/bench-init

go 1.26.0

require (
	github.com/benchpipe/benchpipe/pkg v0.0.0
	github.com/jackc/pgx/v5 v5.13.0
	golang.org/x/term v0.48.0
)

require (
	github.com/benchpipe/benchpipe/internal v0.0.0
	github.com/cpuguy83/go-md2man/v2 v2.0.7 // indirect
	github.com/jackc/pgpassfile v1.0.0 // indirect
	github.com/jackc/pgservicefile v0.0.0-20240606120523-5a60cdf6a761 // indirect
	github.com/russross/blackfriday/v2 v2.1.0 // indirect
	github.com/urfave/cli/v2 v2.27.7 // indirect
	github.com/xrash/smetrics v0.0.0-20240521201337-686a1a2994c1 // indirect
	github.com/youmark/pkcs8 v0.0.0-20240726163527-a2c0da244d78 // indirect
	golang.org/x/crypto v0.60.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/benchpipe/benchpipe/pkg => ../../pkg

replace github.com/benchpipe/benchpipe/internal => ../../internal
