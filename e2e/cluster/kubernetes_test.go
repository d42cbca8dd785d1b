//go:build cluster && linux

package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test, namespace: load}}]
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: %s/apiserver.crt}}]
users: [{name: test, user: {token: throwaway}}]
`

// A controlPlane is an API server with the Job controller, and no node.
type controlPlane struct {
	t           *testing.T
	config, dir string
}

func startControlPlane(t *testing.T) *controlPlane {
	dir, port := t.TempDir(), pgtest.MustFreePort(t)
	c := &controlPlane{t, harness.WriteFile(t, "kubeconfig", fmt.Sprintf(kubeconfig, port, dir)), dir}
	clients, peers := fmt.Sprint("http://127.0.0.1:", pgtest.MustFreePort(t)), fmt.Sprint("http://127.0.0.1:", pgtest.MustFreePort(t))
	daemon(t, "etcd", harness.Command(t, "etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers).Dir(dir))
	harness.Command(t, "openssl", "genrsa", "-out", "accounts.key", "2048").Dir(dir).MustRun()
	daemon(t, "kube-apiserver", harness.Command(t, "kube-apiserver", "--etcd-servers="+clients, "--cert-dir=.",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", port), "--endpoint-reconciler-type=none",
		"--token-auth-file="+harness.WriteFile(t, "tokens", "throwaway,test,test,system:masters\n"), "--authorization-mode=RBAC",
		"--service-account-issuer=test", "--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-cluster-ip-range=10.0.0.0/24").Dir(dir))
	eventually(t, "ok", func() *harness.Cmd { return c.kubectl("get", "--raw=/readyz") })
	daemon(t, "kube-controller-manager", harness.Command(t, "kube-controller-manager", "--kubeconfig="+c.config,
		"--controllers=job", "--leader-elect=false", "--secure-port=0"))
	c.kubectl("create", "namespace", "load").MustRun()
	c.kubectl("label", "namespace", "load", "pod-security.kubernetes.io/enforce=restricted").MustRun()
	c.kubectl("create", "serviceaccount", "default").MustRun()
	return c
}

func (c *controlPlane) kubectl(args ...string) *harness.Cmd {
	return harness.Command(c.t, "kubectl", append([]string{"--kubeconfig=" + c.config}, args...)...).Env("HOME=" + c.dir)
}

func (c *controlPlane) get(into any, args ...string) {
	c.t.Helper()
	pgtest.Must(c.t, json.Unmarshal([]byte(c.kubectl(append([]string{"get", "--output=json"}, args...)...).MustRun().Stdout), into))
}

type pod struct {
	Metadata struct{ Labels, Annotations map[string]string }
	Spec     struct {
		Containers []struct {
			Args    []string
			EnvFrom []struct{ SecretRef struct{ Name string } }
			Env     []struct {
				Name, Value string
				ValueFrom   *struct{ FieldRef struct{ FieldPath string } }
			}
		}
	}
}

// environment works out a pod's variables, which is the kubelet's job.
func (c *controlPlane) environment(p pod) (env []string) {
	for _, source := range p.Spec.Containers[0].EnvFrom {
		var secret struct{ Data map[string][]byte }
		c.get(&secret, "secret", source.SecretRef.Name)
		for name, value := range secret.Data {
			env = append(env, name+"="+string(value))
		}
	}
	fields := map[string]string{}
	for kind, values := range map[string]map[string]string{"labels": p.Metadata.Labels, "annotations": p.Metadata.Annotations} {
		for key, value := range values {
			fields["metadata."+kind+"['"+key+"']"] = value
		}
	}
	for _, variable := range p.Spec.Containers[0].Env {
		if variable.ValueFrom != nil {
			variable.Value = fields[variable.ValueFrom.FieldRef.FieldPath]
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	return env
}

func TestJobsPodsMakeOneRun(t *testing.T) {
	cluster, db, image := startControlPlane(t), loaded(t), unpack(t)
	manifest, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "job.yaml"))
	pgtest.Must(t, err)
	create := func(manifest string) *harness.Cmd {
		return cluster.kubectl("create", "--filename=-", "--validate=strict", "--warnings-as-errors", "--output=jsonpath={.metadata.name}").Stdin(manifest)
	}
	create(strings.Replace(string(manifest), "backoffLimit", "backofLimit", 1)).Run().WantStatus(1).WantStderr("unknown field")

	cluster.kubectl("create", "secret", "generic", "benchpipe-database",
		"--from-env-file="+harness.WriteFile(t, "database.env", strings.Join(db.Env(), "\n"))).MustRun()
	job := create(string(manifest)).MustRun().Stdout
	ofJob := "--selector=batch.kubernetes.io/job-name=" + job
	eventually(t, "Pending Pending Pending Pending", func() *harness.Cmd {
		return cluster.kubectl("get", "pods", ofJob, "--output=jsonpath={.items[*].status.phase}")
	})
	var pods struct{ Items []pod }
	cluster.get(&pods, "pods", ofJob)

	var shards []*harness.Process
	for _, p := range pods.Items {
		args := slices.Concat(image.Process.Args, p.Spec.Containers[0].Args, []string{"--time=2"})
		shards = append(shards, image.command(t, cluster.environment(p), args).Start())
	}
	var logs []string
	for _, shard := range shards {
		// A pod's log has both outputs, and the manual picks the stream from it.
		result := shard.Wait().WantStatus(0)
		lines := regexp.MustCompile(`(?m)^#.*\n`).FindAllString(result.Stdout+result.Stderr, -1)
		logs = append(logs, harness.WriteFile(t, "pod.log", strings.Join(lines, "")))
	}
	merged := totals(t, logs...)
	if wantServersCount(t, db, "pgbench_history", 1, merged); merged[0].Run != job {
		t.Errorf("the run of Job %s is called %s", job, merged[0].Run)
	}
}
