"""The daemon's side of a Dask cluster. Nothing here imports Dask."""
