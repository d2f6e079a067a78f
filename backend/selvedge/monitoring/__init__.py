"""The control plane's metrics for Prometheus. One scrape covers every API process and worker."""
