package suite

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/table"
)

//go:embed builtin
var builtins embed.FS

func builtinNames() []string {
	entries, _ := builtins.ReadDir("builtin") // it is embedded
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func builtin(name string) (*Suite, error) {
	if _, err := builtins.ReadDir("builtin/" + name); err != nil {
		return nil, fmt.Errorf("there is no built-in suite %q; there are %s, and a folder is written with a slash, as in ./%[1]s",
			name, strings.Join(builtinNames(), " and "))
	}
	folder, err := fs.Sub(builtins, "builtin/"+name)
	return &Suite{Name: name, Folder: folder, root: name}, err
}

// List describes the built-in suites, their mixes and their variables.
func List() (string, error) {
	var list strings.Builder
	for i, name := range builtinNames() {
		s, err := Open(name)
		if err != nil {
			return "", err
		}
		if i > 0 {
			list.WriteString("\n")
		}
		fmt.Fprintf(&list, "%s: %s\n  mixes, the default first: %s\n", s.Name, s.Description, s.mixNames())
		variables := table.New(table.Texts("variable", "meaning"))
		for _, v := range s.Variables {
			variables.Add(fmt.Sprintf("-D %s=%s", v.Name, v.Default), fmt.Sprintf("%s (%s)", v.About, v.Limits))
		}
		for line := range strings.Lines(variables.String()) {
			list.WriteString("  " + line)
		}
	}
	return list.String(), nil
}

// Export copies a built-in suite into a folder that is new or empty.
func (s *Suite) Export(folder string) error {
	if !slices.Contains(builtinNames(), s.root) {
		return fmt.Errorf("--export is for the built-in suites; %s is a folder already", s.root)
	}
	if entries, err := os.ReadDir(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; export into a new folder", folder)
	}
	return os.CopyFS(folder, s.Folder)
}
