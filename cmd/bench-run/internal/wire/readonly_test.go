package wire

import (
	"strings"
	"testing"
)

func TestWhichStatementsAreGuarded(t *testing.T) {
	for _, want := range []string{ // A # stands for a guard.
		"#select 1",
		"#select ';', $$;$$ /* ; */; -- the end;",
		"begin;# select 1; commit;# select 2",
		"/* first */ SET TRANSACTION READ WRITE;# select 1",
		"rollback to prepared; commit and chain;# commit prepared 'a'",
		"#(select 1);;",
	} {
		sql := strings.ReplaceAll(want, "#", "")
		if got := strings.ReplaceAll(ReadOnlyQuery(sql), guardSQL, "#"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestABlockIsGuardedOnceUntilSomethingMayUndoThat(t *testing.T) {
	c := &Conn{status: inBlock}
	c.SetReadOnly()
	var guarded []string
	for _, sql := range []string{"select 1", "select 2", "rollback to a", "select 3", "select 4"} {
		c.out = c.out[:0]
		c.Query([]byte(sql))
		c.guard.takeReady()
		if strings.Contains(string(c.out), guardSQL) {
			guarded = append(guarded, sql)
		}
	}
	if got := strings.Join(guarded, ", "); got != "select 1, select 3" {
		t.Errorf("these were guarded: %s", got)
	}
}

func TestGuardingDoesNotAllocate(t *testing.T) {
	c := &Conn{status: idle}
	c.SetReadOnly()
	sql := []byte("begin; select 'a'; commit and chain")
	allocations := testing.AllocsPerRun(100, func() {
		c.out = c.out[:0]
		c.Query(sql)
		c.guard.takeReady()
		c.Execute(Statement{SQL: "call p()"}, 0, nil)
		c.Sync()
		c.guard.takeReady()
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
