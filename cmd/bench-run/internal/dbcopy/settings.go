package dbcopy

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// storedSettingsSQL begins a query with the settings that ALTER DATABASE and ALTER
// ROLE have stored. Those for all databases have the empty name for their database.
const storedSettingsSQL = `with stored as (
		select coalesce(datname, '') as database, setrole, place,
			setrole in (0, (select oid from pg_roles where rolname = session_user)) as is_ours,
			split_part(entry, '=', 1) as name, substr(entry, strpos(entry, '=') + 1) as value
		from pg_db_role_setting left join pg_database d on d.oid = setdatabase,
			unnest(setconfig) with ordinality as entries(entry, place))`

// settingsSQL yields the settings of the original $2, each with the statement that
// gives it to the copy $1. A custom setting is one that neither the server nor an
// extension defines, and so has no meaning but its value.
//
// A list of names, such as search_path, would become a single name if it were
// set from a literal. So it is set in the transaction, and taken from there.
const settingsSQL = storedSettingsSQL + `
	select name, is_ours,
		strpos(name, '.') > 0 and lower(split_part(name, '.', 1)) not in (
			select lower(e.name) from pg_available_extensions e union select lower(split_part(s.name, '.', 1)) from pg_settings s),
		case when name in ('search_path', 'temp_tablespaces', 'session_preload_libraries', 'local_preload_libraries')
			then format('select pg_catalog.set_config(%L, %L, true); alter %s set %I from current', name, value, subject, name)
			else format('alter %s set %I to %L', subject, name, value) end,
		case when current_setting('server_version_num')::int >= 150000 then format('GRANT SET ON PARAMETER %I TO %I', name, current_user) end
	from stored, lateral (select case setrole when 0 then format('database %I', $1::text)
		else format('role %I in database %I', pg_get_userbyid(setrole), $1) end) as parts(subject)
	where database = $2 order by setrole, place`

// copySettings stores the original's settings for a copy, as far as the user may.
//
// Two kinds can be done without. Another role's settings hold only when that role
// logs in. A custom one can be stored only by a superuser or with a grant, but any
// session may start with it, which [Source.wayInto] sees to.
func (s *Source) copySettings(ctx context.Context, conn *pgconn.PgConn, copyName string) error {
	rows, err := query(ctx, conn, settingsSQL, copyName, s.name)
	if err != nil {
		return err
	}
	for _, row := range rows {
		name := string(row[0])
		isOurs := string(row[1]) == "t"
		isCustom := string(row[2]) == "t"
		statement := string(row[3])
		grant := string(row[4])

		err := conn.Exec(ctx, statement).Close()
		refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
		switch {
		case err == nil:
		case !isRefusal || refusal.Code != pgerrcode.InsufficientPrivilege:
			return fmt.Errorf("could not give the copy its setting %s: %w", name, err)
		case isOurs && !isCustom:
			hint := "Before PostgreSQL 15, only a superuser may make that setting. Connect as one, or reset it in the database."
			if grant != "" {
				hint = "A superuser can allow it: " + grant
			}
			return &cli.Error{Err: fmt.Errorf("could not give the copy its setting %s: %s", name, refusal.Message), Hint: hint}
		}
	}
	return nil
}

// lackingSettingsSQL yields the settings that the user's sessions get in the original
// $2, and not in the copy $1. A role's setting beats a database's, and one for both beats either.
const lackingSettingsSQL = storedSettingsSQL + `, effective as (
		select distinct on (entered, lower(name)) entered, name, value
		from stored join (values ($1::text), ($2::text)) as databases(entered) on database in (entered, '')
		where is_ours order by entered, lower(name), setrole = 0, database = '')
	select name, value from effective where entered = $2 and strpos(name, '.') > 0
	except select name, value from effective where entered = $1`

// wayInto returns the way to a copy, for sessions that start with the custom settings that it lacks.
func (s *Source) wayInto(ctx context.Context, conn *pgconn.PgConn, copyName string) (*pgconnect.Config, error) {
	rows, err := query(ctx, conn, lackingSettingsSQL, copyName, s.name)
	if err != nil {
		return nil, err
	}
	config := s.original.OnDatabase(copyName)
	for _, row := range rows {
		config = config.WithDefault(string(row[0]), string(row[1]))
	}
	return config, nil
}
