// Package apps tests --replay on the logs of real applications: programs on
// Django, ActiveRecord and JDBC, which record.sh runs. The tests have the build
// tag slow and are run by make test-slow.
package apps
