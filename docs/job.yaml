# Four shards of bench-run as an indexed Job; guides/use-several-hosts.md says how to use it.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: benchpipe- # each Job gets a name of its own, which is the run's id
spec:
  completionMode: Indexed
  completions: 4 # these two and JOB_COMPLETIONS must be equal
  parallelism: 4
  backoffLimit: 0 # a shard cannot join a run again
  template:
    metadata:
      labels:
        app.kubernetes.io/name: benchpipe
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: benchpipe
      containers:
        - name: bench-run
          image: registry.example.com/benchpipe:1 # where you pushed it
          args:
            - --shard=auto
            - --shard-wait=5m # pods may have to be scheduled, and the image pulled
            - --stream=window # a line for each transaction would overflow the pod's log
            - --client=32
            - --jobs=2
            - --time=60
          env:
            - name: JOB_COMPLETIONS
              value: "4"
            - name: JOB_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
          envFrom:
            - secretRef:
                name: benchpipe-database # PGHOST, PGUSER, PGPASSWORD and so on
          resources:
            requests: # a CPU limit would throttle the clients, and that would count as latency
              cpu: "2"
              memory: 256Mi
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
