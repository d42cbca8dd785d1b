package stream

import (
	"reflect"
	"testing"
)

func TestDetailsOfShardsComeTogether(t *testing.T) {
	statements := []Statement{{Query: "select\n$1", Calls: 2, Millis: 0.5, WALBytes: 7}}
	var got Details
	for _, shard := range []*Details{
		nil,
		{Errors: map[string]Errors{"23505": {2, "first"}}, Waits: map[string]float64{"CPU": 1}},
		{Errors: map[string]Errors{"23505": {3, "second"}, "40001": {1, "other"}}, Waits: map[string]float64{"CPU": 9}, Statements: statements},
	} {
		line := (&End{Run: "r", Outcome: Complete, Details: shard}).AppendLine(nil)
		record, err := parseObjectLine(line[:len(line)-1])
		if err != nil {
			t.Fatal(err)
		}
		got.Add(record.(*End).Details)
	}
	want := Details{Errors: map[string]Errors{"23505": {5, "first"}, "40001": {1, "other"}}, Waits: map[string]float64{"CPU": 1}, Statements: statements}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
