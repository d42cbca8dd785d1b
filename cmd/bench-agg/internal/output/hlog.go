package output

import (
	"bufio"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/benchpipe/benchpipe/internal/collect"
)

// An hlog is HdrHistogram's interval log, of latencies in nanoseconds. Rows of
// any run but the first, and of any group, have a tag.
type hlog struct {
	out     *bufio.Writer
	options Options
	first   *collect.Subject
}

func newHLog(out *bufio.Writer, options Options) *hlog { return &hlog{out: out, options: options} }

func (h *hlog) Window(window *collect.Window) error {
	if !window.Subject.Counted {
		return nil
	}
	return h.rows(window.Rows)
}

func (h *hlog) Totals(results *Results) error {
	if h.options.Windows {
		return nil
	}
	for _, total := range results.Report.Totals {
		if err := h.rows(total.Rows); err != nil {
			return err
		}
	}
	return nil
}

func (h *hlog) rows(rows []collect.Row) error {
	if h.first == nil {
		h.first = rows[0].Subject
		start := h.first.StartMicros
		_, _ = fmt.Fprintf(h.out, "#[Histogram log format version 1.3]\n#[StartTime: %.3f (seconds since epoch), %s]\n#[BaseTime: %.3[1]f (seconds since epoch)]\n"+
			`"StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram"`+"\n", seconds(start), collect.Timestamp(start))
	}
	for _, row := range rows {
		encoded, err := encodeLatencies(row)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(h.out, "%s%.3f,%.3f,%.3f,%s\n", h.tag(row),
			seconds(row.StartMicros-h.first.StartMicros), row.Duration.Seconds(), float64(row.Summary.Latency.Max())/1e6, encoded)
	}
	return nil
}

// encodeLatencies gives every histogram the same range, unless that is too
// small, because readers add the later ones to the first.
func encodeLatencies(row collect.Row) ([]byte, error) {
	latency := &row.Summary.Latency
	if latency.Count() > 0 && !latency.HasPercentiles() {
		return nil, errors.New("--format hlog needs histograms, and an aggregated pgbench log or captured output has none")
	}
	packed := hdrhistogram.NewPacked(1, int64(max(latency.Max(), 24*time.Hour)), 3)
	for value, count := range latency.Buckets() {
		if err := packed.RecordValues(int64(value), count); err != nil {
			return nil, err
		}
	}
	return packed.EncodeV2()
}

// tag is percent-encoded, because the format allows no comma or white space.
func (h *hlog) tag(row collect.Row) string {
	var parts []string
	if row.Subject != h.first {
		parts = append(parts, url.PathEscape(row.Subject.ID))
	}
	for _, name := range h.options.ByLabels {
		parts = append(parts, url.PathEscape(row.Subject.Labels[name]))
	}
	for _, value := range row.Key.All() {
		if value != "" {
			parts = append(parts, url.PathEscape(value))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Tag=" + strings.Join(parts, "/") + ","
}
