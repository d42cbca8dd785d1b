package cli_test

import (
	"context"
	"fmt"
	"os"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// A tool's main function is cli.Main(newCommand).
func Example() {
	newCommand := func(env *cli.Env) *cli.Command {
		clients, quiet := []int{1}, false
		return &cli.Command{
			Name: "tool", Summary: "shows its settings", Operands: "[DBNAME]",
			Groups: []cli.Group{{Title: "Options", Options: []cli.Option{
				{Long: "clients", Short: 'c', Arg: "LIST", Help: "numbers of clients", Set: cli.Parsed(&clients, cli.List(cli.IntIn(1, 100)))},
				{Long: "quiet", Short: 'q', Help: "say less", Set: cli.Switch(&quiet)},
			}}},
			Run: func(_ context.Context, operands []string) error {
				_, err := fmt.Fprintln(env.Stdout, clients, quiet, operands)
				return err
			},
		}
	}
	for _, args := range [][]string{{"mydb", "-qc1,8"}, {"--cli=0"}} {
		env := &cli.Env{Program: "tool", Args: args, Stdout: os.Stdout, Stderr: os.Stdout}
		fmt.Println("exit status", newCommand(env).Execute(context.Background(), env))
	}
	// Output:
	// [1 8] true [mydb]
	// exit status 0
	// tool: error: invalid value "0" for option --clients: want a whole number from 1 to 100
	// exit status 1
}

func ExampleHidePasswords() {
	fmt.Println(cli.HidePasswords("postgres://app:hunter2@db1/shop"))
	// Output: postgres://app:***@db1/shop
}
