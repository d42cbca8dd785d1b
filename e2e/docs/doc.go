// Package docs tests the manual: the README, CONTRIBUTING.md and docs/.
//
// # Examples
//
// Every fenced block marked sh or shell runs under bash -e -o pipefail. The
// blocks of a page run in order. They share an empty folder and a database that
// is loaded at scale 1, and have the tools, psql and pgbench on their PATH.
//
// Write an example at the size that a reader should use. The test scales its
// options down by the table in scale_test.go. An example that mentions $OLD,
// $PRIMARY or another name in props_test.go gets that server or file.
//
// A block marked text that directly follows an example is its output. The
// example's standard output or standard error must have the same shape, as
// shape_test.go defines it. A line of three dots stands for any lines.
//
// Comments on the lines just above an example change how it is tested:
//
//	<!-- setup: COMMAND -->        runs first, for what the reader already has
//	<!-- slow -->                  runs only under the build tag slow
//	<!-- slow, unscaled -->        the same, and at the size that is written
//	<!-- status: 3 -->             must end with this exit status
//	<!-- preview -->               is not run, but uses only words of those that are
//	<!-- not run: needs srun -->   calls one of the programs in unavailable
//
// # Prose
//
// Every link must lead somewhere, and no sentence may have 40 words.
package docs
