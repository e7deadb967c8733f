penreg_add_layer(matrix USES base SOURCES
  column_cache_dense.c
  column_cache_sparse.c
  column_stats.c
  dense_matrix.c
  matrix.c
  mean_variance.c
  moments.c
  moments_dense.c
  multiply.c
  outliers.c
  products_sparse.c
  sell_matrix.c
  sparse.c
  sparse_column_set.c
  sparse_matrix.c
)
