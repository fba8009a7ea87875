from benches import bench  # noqa: F401
