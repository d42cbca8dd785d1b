#!/bin/sh
# usage: record.sh django|activerecord|jdbc SERVER_LOG SESSIONS SECONDS PAUSE_MS [SETTING=VALUE...]
#
# Runs an application, and prints what the server logged of it. The PG* variables
# lead to a throwaway server that logs to SERVER_LOG, and has no other work.
#
# It leaves two databases: one that is named for the stack, as the application
# left it, and STACK_before, as it was when the log began. The settings are for
# the application's sessions, beside log_min_duration_statement=0.
set -eu
stack=$1
server_log=$2
traffic="$3 $4 $5"
shift 5
programs=$(dirname "$0")/programs

# Debian's own interpreters are the ones that find its libraries.
application() (
	export PGDATABASE="$stack"
	case $stack in
	django) /usr/bin/python3 "$programs/shop.py" "$@" ;;
	activerecord) /usr/bin/ruby "$programs/helpdesk.rb" "$@" ;;
	jdbc) java -XX:TieredStopAtLevel=1 -cp /usr/share/java/postgresql.jar "$programs/Bookings.java" "$@" ;;
	*) echo "record.sh: there is no stack $stack" && exit 1 ;;
	esac >&2
)

createdb "$stack"
application setup
psql -Xqc 'vacuum analyze' "$stack"
# A new database has no counts of written rows, so the application's start from 0.
psql -Xqc "alter database $stack rename to ${stack}_before"
createdb --template "${stack}_before" "$stack"

for setting in log_min_duration_statement=0 "$@"; do
	psql -Xqc "alter database $stack set ${setting%%=*} to '${setting#*=}'"
done
logged=$(wc -c <"$server_log")
application run $traffic
tail -c +$((logged + 1)) "$server_log"
psql -Xqc "alter database $stack reset all"
