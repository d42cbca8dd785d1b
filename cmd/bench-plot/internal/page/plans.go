package page

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A planPair is a changed plan's two trees.
type planPair struct {
	Title   string
	Summary string
	Trees   [2]planTree
}

type planTree struct {
	Name  string
	Lines []planLine
}

type planLine struct {
	Text    string
	Depth   int
	Changed bool
}

// isVerified reports whether the findings also answer for answers and plans. The
// three questions then come before any table.
func isVerified(all []answer.Finding) bool {
	return slices.ContainsFunc(all, func(f answer.Finding) bool { return f.Kind == answer.KindAnswers })
}

func planPairs(pairs []answer.PlanPair) []planPair {
	var laidOut []planPair
	for _, pair := range pairs {
		laidOut = append(laidOut, planPair{
			Title:   table.Printable(pair.Title),
			Summary: table.Printable(pair.Summary),
			Trees:   [2]planTree{treeOf(pair.BeforeName, pair.Before), treeOf(pair.AfterName, pair.After)},
		})
	}
	return laidOut
}

func treeOf(name string, nodes []result.MarkedNode) planTree {
	tree := planTree{Name: table.Printable(name)}
	for _, node := range nodes {
		tree.Lines = append(tree.Lines, planLine{Text: table.Printable(node.String()), Depth: node.Depth, Changed: node.Changed})
	}
	return tree
}
