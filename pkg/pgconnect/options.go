package pgconnect

import "github.com/benchpipe/benchpipe/pkg/cli"

// Options returns -h, -p, -U and -d, which fill in the target.
func (t *Target) Options() []cli.Option {
	return []cli.Option{
		{Long: "host", Short: 'h', Arg: "HOST", Help: "server host or socket directory; several may be separated by commas", Set: cli.Text(&t.Host)},
		{Long: "port", Short: 'p', Arg: "PORT", Help: "server port", Set: cli.Text(&t.Port)},
		{Long: "username", Short: 'U', Arg: "USER", Help: "database user", Set: cli.Text(&t.User)},
		{Long: "dbname", Short: 'd', Arg: "DBNAME", Help: "database name, connection string or URL", Set: cli.Text(&t.Database)},
	}
}

// TakeOperand takes the database from the first operand unless -d gave it, and
// returns the operands that are left.
func (t *Target) TakeOperand(operands []string) []string {
	if t.Database != "" || len(operands) == 0 {
		return operands
	}
	t.Database = operands[0]
	return operands[1:]
}
