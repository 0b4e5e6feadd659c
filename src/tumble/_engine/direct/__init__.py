"""The direct solver, which takes small islands through substeps of their own."""
