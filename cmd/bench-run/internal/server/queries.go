package server

// A reading is a query whose rows are a metric's name and its value.
type reading struct {
	topic string // what is missing if it fails
	sql   string
}

const (
	// The end of the write-ahead log, on a primary or a standby.
	walEndSQL = `(case when pg_is_in_recovery() then greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn())
		else pg_current_wal_lsn() end)`
)

// readings returns the probe's queries for a major version of PostgreSQL.
func readings(version int) []reading {
	// Before 18 the counts of a primary include the checkpoints that an idle server skips.
	done := "num_done"
	if version < 18 {
		done = "num_timed + num_requested"
	}
	checkpoints := `select m.* from pg_stat_checkpointer, lateral (values
		('checkpoints_total', ` + done + ` + restartpoints_done), ('checkpoint_buffers_total', buffers_written)) m`
	if version < 17 {
		checkpoints = `select m.* from pg_stat_bgwriter, lateral (values
		('checkpoints_total', checkpoints_timed + checkpoints_req), ('checkpoint_buffers_total', buffers_checkpoint)) m`
	}
	return []reading{
		{"commits and buffers", `select m.* from pg_stat_database, lateral (values
			('commits_total', xact_commit), ('rollbacks_total', xact_rollback), ('deadlocks_total', deadlocks),
			('buffer_hits_total', blks_hit), ('buffer_reads_total', blks_read), ('temp_bytes_total', temp_bytes)) m
			where datname = current_database()`},
		{"WAL", `select 'wal_bytes_total', pg_wal_lsn_diff(` + walEndSQL + `, '0/0')`},
		{"checkpoints", checkpoints},
		{"autovacuum workers", `select 'autovacuum_workers', count(*) from pg_stat_activity where backend_type = 'autovacuum worker'`},
		{"autovacuum", `select 'autovacuums_total', sum(autovacuum_count) from pg_stat_user_tables`},
		// A logical subscriber's bytes come from its slot, which also counts while it is disconnected.
		{"replication lag", `select m.name || ':' || coalesce(s.slot_name::text, r.application_name), max(m.value)
			from pg_stat_replication r left join pg_replication_slots s on s.active_pid = r.pid and s.slot_type = 'logical',
			lateral (values
				('replication_lag_bytes', case when s.slot_name is null then pg_wal_lsn_diff(` + walEndSQL + `, r.replay_lsn) end),
				('replication_lag_seconds', extract(epoch from r.replay_lag)::numeric)) m(name, value)
			group by 1
			union all select 'replication_lag_bytes:self', pg_wal_lsn_diff(` + walEndSQL + `, pg_last_wal_replay_lsn())
			where pg_is_in_recovery()`},
		{"logical replication lag", `select 'replication_lag_bytes:' || slot_name, pg_wal_lsn_diff(` + walEndSQL + `, confirmed_flush_lsn)
			from pg_replication_slots where slot_type = 'logical'`},
	}
}

const (
	// shownSettings leaves out those that can hold a secret.
	shownSettings = `select name, current_setting(name) from pg_settings
		where name <> 'application_name' and name !~* 'conninfo|_command$|passw|passphrase|secret|token|key'`
	isChanged = `(source not in ('default', 'override') and setting is distinct from boot_val)`

	// settingsSQL lists what differs from the built-in defaults.
	settingsSQL = shownSettings + ` and ` + isChanged

	// defaultsSQL lists the rest, as the defaults change with the version and
	// initdb's options. It leaves out the paths, and what follows from other facts.
	defaultsSQL = shownSettings + ` and not ` + isChanged + ` and category <> 'File Locations'
		and name !~ '^(server_version|shared_memory_size|num_os_semaphores|transaction_(isolation|read_only|deferrable))'`
)

const privilegeSQL = `select pg_has_role('pg_read_all_stats', 'usage')`
