penreg_add_layer(linalg USES loss SOURCES
  basis.c
  cholesky.c
  graded_svd.c
  min_norm.c
  truncated_svd.c
)
