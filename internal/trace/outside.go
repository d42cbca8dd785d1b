package trace

import (
	"slices"
	"strings"
)

// outsideFunctions begin the names of functions that act on the whole server, on
// its files or processes, or on other servers.
var outsideFunctions = []string{
	"pg_terminate_", "pg_cancel_", "pg_log_backend_", "pg_reload_", "pg_rotate_", "pg_switch_", "pg_promote", "pg_backup_", "pg_start_backup", "pg_stop_backup",
	"pg_create_", "pg_drop_", "pg_copy_", "pg_sync_replication_", "pg_replication_", "pg_logical_", "pg_wal_replay_", "pg_stat_reset", "pg_stat_statements_reset",
	"pg_file_", "pg_read_", "pg_ls_", "pg_stat_file", "lo_export", "lo_import", "pg_background_",
	"dblink", "http_get", "http_post", "http_put", "http_patch", "http_delete",
}

// IsOutsideFunction reports whether a function reaches outside its database.
// A trace holds no call of one, and a replay must not set one off.
func IsOutsideFunction(name string) bool {
	return slices.ContainsFunc(outsideFunctions, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// IsOutsideSchema reports whether all functions of a schema do, because it
// belongs to an extension that schedules jobs or calls other services.
func IsOutsideSchema(name string) bool {
	return slices.Contains([]string{"cron", "aws_lambda", "aws_s3"}, name)
}
