// Package cluster tests shards under a real Slurm and a real Kubernetes control
// plane, and the image. They are slow and need much, so they have the build tag
// cluster and are run by make test-cluster.
package cluster
