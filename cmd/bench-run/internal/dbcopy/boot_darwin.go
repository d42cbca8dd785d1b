package dbcopy

import "syscall"

// bootAndNamespace identifies this boot of the kernel. macOS has no PID namespaces.
func bootAndNamespace() (string, error) { return syscall.Sysctl("kern.bootsessionuuid") }
