package workload

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestUnreadDefineIsNamed(t *testing.T) {
	defines := map[string]string{"rows": "7", "flag": "false"}
	for body, want := range map[string]struct{ printed, unread string }{
		"print(ctx.rows, ctx.flag, ctx.rows, ctx.other)":             {"7 false 7 nil", ""},
		"print(ctx['ro' .. 'ws']) -- ctx.flag":                       {"7", "flag"},
		"if ctx.thread > 0 then print(ctx.rows) end":                 {"", "flag rows"},
		"ctx.rows = 1 print(ctx.rows, ctx.iter)":                     {"1 1", "flag rows"},
		"print(ctx.rows) ctx.rows = nil print(ctx.rows)":             {"7 nil", "flag"},
		"print(rawget(ctx, 'rows'))":                                 {"7", ""},
		"print(setmetatable(ctx, {__index = {}}).rows)":              {"7", ""},
		"for k, v in pairs(ctx) do x = k == 'rows' and print(v) end": {"7", ""},
	} {
		var printed strings.Builder
		w, err := Open("-", strings.NewReader(unit(body)), &printed)
		if err != nil {
			t.Fatal(err)
		}
		fields := map[string]Value{"rows": ParseValue("7"), "flag": ParseValue("false")}
		result := runThread(t, w, nil, Params{Phase: stream.PhaseRun, Fields: fields}, 1)
		var unread []string
		for _, warning := range Unread(defines, []*Workload{w}) {
			unread = append(unread, strings.Fields(warning)[1])
		}
		if got := strings.Join(strings.Fields(printed.String()), " "); got != want.printed || strings.Join(unread, " ") != want.unread || result.Err != nil {
			t.Errorf("%s: printed %q and left %q unread, %v; want %q", body, got, unread, result.Err, want)
		}
	}
}

func TestScanCannotBeSuspended(t *testing.T) {
	result, printed := runUnits(t, unit(`kv.put("k", "v")
		print(coroutine.resume(coroutine.create(function() kv.scan("a", "z", function() coroutine.yield() end) end)))
		kv.scan("a", "z", function(key) print(coroutine.wrap(function() coroutine.yield(kv.get(key)) end)()) end)
		kv.del("k")`), openStore(t, "skiplist"), 1)
	if want := "false\tstdin:3: attempt to yield across a C-call boundary\nv\n"; printed != want || result.Err != nil {
		t.Errorf("printed %q, %v; want %q", printed, result.Err, want)
	}
}
