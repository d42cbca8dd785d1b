//go:build !profile

package cli

func startProfile(string) (stop func()) { return func() {} }
