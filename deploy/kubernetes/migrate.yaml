apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  # A job cannot be changed, so it makes way for the next release's.
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          command: [sh, -ec, "selvedge manage migrate; selvedge manage refresh_platform"]
