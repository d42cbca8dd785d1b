//go:build slow

package autorepeat

import "testing"

func TestManyEqualsSeldomGetAFalseVerdict(t *testing.T) { checkEquals(t, 200) }
