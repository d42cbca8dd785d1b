// Package plot tests bench-plot on the real output of the other tools and of
// pgbench, and its HTML report in a real browser.
package plot
