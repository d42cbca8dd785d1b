package load

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func shaped(t *testing.T, text string, share float64) *shapedSchedule {
	shape, err := parseShape(text)
	if err != nil {
		t.Fatal(err)
	}
	return &shapedSchedule{shape: shape, share: share, uniform: rand.New(rand.NewPCG(1, 2)).Float64}
}

func TestArrivalsFollowAShape(t *testing.T) {
	s := shaped(t, "1s@0, 2@8000,4s@0..32000,1500ms@0,500ms@0,2s@16000..0,1s@0", 0.25)
	want := []float64{0, 2000, 2000, 1000, 3000, 5000, 7000, 0, 0, 3000, 1000, 0}
	got := make([]float64, len(want))
	for before, due := time.Duration(0), s.Next(0); due != never; before, due = due, s.Next(0) {
		if got[due/time.Second]++; due < before {
			t.Fatalf("%v follows %v", due, before)
		}
	}
	for second := range want {
		if math.Abs(got[second]-want[second]) > 4*math.Sqrt(want[second]) {
			t.Fatalf("got %v arrivals in each second, want about %v", got, want)
		}
	}
	if s.Next(0) != never || s.Backlog(12*time.Second) != 0 {
		t.Error("something is due after the end")
	}
}

func TestAFlatShapeIsASteadyRate(t *testing.T) {
	s, steady := shaped(t, "1s@1000,9s@1000", 0.5), &Schedule{meanGap: 1e9 / 500, uniform: rand.New(rand.NewPCG(1, 2)).Float64}
	for range 2000 {
		if got, want := s.Next(time.Hour), steady.Next(0); (got - want).Abs() > time.Microsecond {
			t.Fatalf("due at %v, want %v", got, want)
		}
	}
	if got, want := s.Backlog(10*time.Second), steady.Backlog(10*time.Second); got != want || got < 2000 {
		t.Errorf("a backlog of %d, want %d", got, want)
	}
}

func TestAWarmUpIsSteadyAtTheFirstRateOfAShape(t *testing.T) {
	o := Options{Shape: shaped(t, "10@0,0.5m@0..4e2", 1).shape}
	warmup, run := Spec{Phase: stream.PhaseWarmup, Rate: o.ShapeRate() / 2}, Spec{Phase: stream.PhaseRun, Rate: o.ShapeRate() / 2}
	o.applyShape(&warmup)
	o.applyShape(&run)
	if warmup.Rate != 200 || warmup.shape != nil || run.Rate != 75 || run.Settings["shape"] != "10s@0,30s@0..400" {
		t.Errorf("got %+v and %+v", warmup, run)
	}
}

func TestBadShapesAreRefused(t *testing.T) {
	for want, texts := range map[string][]string{
		"is not DURATION@RATE": {"", "10s", "10s@", "@5", "1s@5,", "1s@5k", "1s@1..", "1s@1..2..3", "1s@1...5", "-1s@5"},
		"millisecond":          {"0s@5"},
		"needs rates from 0":   {"1s@-1", "1s@nan", "1s@1..inf", "1s@1..nan"},
		"nothing would run":    {"1s@0,2s@0..0"},
		"year":                 {"8000h@1,8000h@1", "9000h@1", strings.Repeat("1@1,", mostStages) + "1@1"},
	} {
		for _, text := range texts {
			if _, err := parseShape(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.20q: got %v, want %q", text, err, want)
			}
		}
	}
}
