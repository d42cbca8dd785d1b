package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	poolerHint = "A pooler passes on few settings. Connect to the server itself, " +
		"or give each value a role of its own (ALTER ROLE ... SET) and name the roles in targets."
	serverHint = "For a setting of the whole server, vary a label (--vary @NAME=a,b) and apply it with --before-each."
)

// WithSettings returns a config whose sessions start with the settings. Unlike
// SET, that outlasts RESET ALL, costs no round trip, and cannot leak to a
// pooler's other clients.
func WithSettings(config *pgconnect.Config, settings map[string]string) *pgconnect.Config {
	config = config.Copy()
	maps.Copy(config.RuntimeParams, settings)
	return config
}

// VerifySettings opens a session with the settings, and reads each one back.
func VerifySettings(ctx context.Context, config *pgconnect.Config, settings map[string]string, warn func(warning.Warning)) error {
	if len(settings) == 0 {
		return nil
	}
	conn, err := pgconnect.Connect(ctx, WithSettings(config, settings))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		hints := map[string]string{pgerrcode.ProtocolViolation: poolerHint, pgerrcode.CantChangeRuntimeParam: serverHint}
		return &cli.Error{
			Err:    fmt.Errorf("could not start a session with the settings: %s", refusal.Message),
			Detail: refusal.Detail,
			Hint:   strings.TrimSpace(refusal.Hint + " " + hints[refusal.Code]),
		}
	} else if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := readBack(ctx, conn, name, settings[name], warn); err != nil {
			return err
		}
	}
	return nil
}

// readBack requires a session to have the value that it was started with.
func readBack(ctx context.Context, conn *pgconn.PgConn, name, value string, warn func(warning.Warning)) error {
	// The server knows how it spells a value, such as 1024kB, so it is set once
	// more, for this statement alone. A few can only be set on connecting.
	const sql = `select had, context is null, case when context like '%backend' and source = 'client' then had else set_config($1, $2, true) end
		from (select current_setting($1) offset 0) before(had) left join pg_settings on lower(name) = $1`
	answer := conn.ExecParams(ctx, sql, [][]byte{[]byte(name), []byte(value)}, nil, nil, nil).Read()
	if answer.Err != nil || len(answer.Rows) != 1 || len(answer.Rows[0]) != 3 {
		return fmt.Errorf("could not read back the setting %s: %w", name, cmp.Or(answer.Err, errors.New("unexpected answer")))
	}
	row := answer.Rows[0]
	had := string(row[0])
	unknown := string(row[1]) == "t"
	wanted := string(row[2])
	if had != wanted {
		return &cli.Error{Err: fmt.Errorf("the setting %s did not take effect: it reads \"%s\", not \"%s\"", name, had, wanted), Hint: poolerHint}
	}
	if unknown && strings.Contains(name, ".") {
		warn(warning.New(warning.UnknownSetting, name,
			"no module that the server has loaded defines %s, and it accepts any name with a dot: check the spelling", name))
	}
	return nil
}
