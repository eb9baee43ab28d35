"""Many jobs, each in a clean scene in a warm worker process, on this computer or on a Dask cluster."""
