//go:build !linux && !darwin

package dbcopy

import "errors"

func bootAndNamespace() (string, error) { return "", errors.ErrUnsupported }
