package dbcopy

import "os"

// bootAndNamespace identifies this boot of the kernel, and our PID namespace in it.
func bootAndNamespace() (string, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", err
	}
	namespace, err := os.Readlink("/proc/self/ns/pid")
	return string(boot) + namespace, err
}
