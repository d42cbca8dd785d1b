package run

import (
	"strings"
	"testing"
)

func TestALongQueryThatGraceCutsOffIsNotBlamedOnAPooler(t *testing.T) {
	t.Parallel()
	result := scripted(t, emptyDB(t), "select 1;\nselect pg_sleep(60);", "-c2 -T1 --grace 100ms").Run().WantStatus(2)
	result.WantStderr("error timeout: 2, such as: the transaction was still open when --grace (100ms after -T) ran out")
	result.WantStdout(`"kind":"grace_expired"`)
	if strings.Count(result.Stderr, "warning: line 2 of ") != 1 || strings.Contains(result.Stderr, "pooler") || strings.Contains(result.Stderr, "user request") {
		t.Errorf("want one warning, which names the statement: %v", result)
	}
}
