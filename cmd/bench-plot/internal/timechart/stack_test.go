package timechart

import (
	"fmt"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

func TestAStackOfManyPartsStillReachesTheirSum(t *testing.T) {
	var parts []chart.Series
	for i := range 12 {
		parts = append(parts, chart.Series{Name: fmt.Sprint(i), Points: []chart.Point{chart.At(0, float64(i))}})
	}
	layers := stack(parts)
	top := layers[len(layers)-1]
	if want := (chart.Point{Y: 66, Low: 56, High: 66}); len(layers) != 8 || top.Name != "5 others" || top.Points[0] != want {
		t.Errorf("the top of %d layers is %q at %v, want 5 others at %v", len(layers), top.Name, top.Points[0], want)
	}
}
