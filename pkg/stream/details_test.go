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
		{Errors: map[string]Errors{"23505": {Count: 2, Example: "first", Constraint: "t_pkey", Table: "t", Column: "id"}}, Waits: map[string]float64{"CPU": 1}},
		{Errors: map[string]Errors{"23505": {Count: 3, Example: "second"}, "40001": {Count: 1, Example: "other"}}, Waits: map[string]float64{"CPU": 9}, Statements: statements},
	} {
		line := (&End{Run: "r", Outcome: Complete, Details: shard}).AppendLine(nil)
		record, err := parseObjectLine(line[:len(line)-1])
		if err != nil {
			t.Fatal(err)
		}
		got.Add(record.(*End).Details)
	}
	want := Details{Errors: map[string]Errors{"23505": {Count: 5, Example: "first", Constraint: "t_pkey", Table: "t", Column: "id"}, "40001": {Count: 1, Example: "other"}}, Waits: map[string]float64{"CPU": 1}, Statements: statements}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
