package workload

import "testing"

// BenchmarkUnit is the harness's cost for two random numbers, a key and a verb.
func BenchmarkUnit(b *testing.B) {
	const source = `return {run = function(ctx)
		local key = string.format("k:%012d", math.random(ctx.items))
		if math.random(100) > 0 then kv.get(key) end
	end}`
	ballast := make([]byte, 32<<20)
	b.ReportAllocs()
	if result, _ := runUnits(b, source, openStore(b, "null"), b.N); result.Err != nil || len(ballast) == 0 {
		b.Fatal(result.Err)
	}
}
