"""One module for each format of scan, and what they share: columns, meshes, and scans in several parts."""
