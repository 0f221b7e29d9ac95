"""What fills a run: the detached worker, its jobs and the cluster."""
