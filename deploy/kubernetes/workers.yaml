apiVersion: apps/v1
kind: Deployment
metadata:
  name: publish
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: publish }
  template:
    metadata:
      labels: { app.kubernetes.io/component: publish }
    spec:
      containers:
        - name: main
          command: [celery, --app, selvedge_workers, worker, -Q, publish, --pool=threads, --concurrency=4]
          args: [--without-gossip, --without-mingle, --without-heartbeat]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: slow
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: slow }
  template:
    metadata:
      labels: { app.kubernetes.io/component: slow }
    spec:
      containers:
        - name: main
          command: [celery, --app, selvedge_workers, worker, -Q, slow, --concurrency=2]
          args: [--without-gossip, --without-mingle, --without-heartbeat]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mail
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: mail }
  template:
    metadata:
      labels: { app.kubernetes.io/component: mail }
    spec:
      containers:
        - name: main
          command: [celery, --app, selvedge_workers, worker, -Q, "mail,lookups", --pool=threads, --concurrency=10]
          args: [--without-gossip, --without-mingle, --without-heartbeat]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: certificates
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: certificates }
  template:
    metadata:
      labels: { app.kubernetes.io/component: certificates }
    spec:
      containers:
        - name: main
          command: [celery, --app, selvedge_workers, worker, -Q, certificates, --pool=threads, --concurrency=4]
          args: [--without-gossip, --without-mingle, --without-heartbeat]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: push
spec:
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/component: push }
  template:
    metadata:
      labels: { app.kubernetes.io/component: push }
    spec:
      containers:
        - name: main
          command: [celery, --app, selvedge_workers.push.app, worker, -Q, push, --pool=solo]
          args: [--without-gossip, --without-mingle, --without-heartbeat]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: beat
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/component: beat }
  template:
    metadata:
      labels: { app.kubernetes.io/component: beat }
    spec:
      containers:
        - name: main
          command: [celery, --app, selvedge_workers, beat, --schedule, /tmp/beat]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: push
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: push }
