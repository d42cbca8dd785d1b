package pgconnect_test

import (
	"fmt"
	"log"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// A URL wins over the other fields. The result is for [pgconnect.Connect].
func ExampleTarget_Config() {
	target := pgconnect.Target{Port: "5433", User: "ignored", Database: "postgres://app@localhost/shop"}
	config, err := target.Config("mytool")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.User, config.Host, config.Port, config.Database)
	// Output: app localhost 5433 shop
}

func ExampleFormatError() {
	refusal := &pgconn.PgError{Severity: "ERROR", Message: `relation "ordres" does not exist`, Position: 15}
	fmt.Println(pgconnect.FormatError(refusal, "select * from ordres"))
	// Output:
	// ERROR:  relation "ordres" does not exist
	// LINE 1: select * from ordres
	//                       ^
}
