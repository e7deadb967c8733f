penreg_add_layer(path USES direct solver SOURCES
  direct_path.c
  direct_points.c
  fit.c
  grid.c
  path.c
  path_solver.c
  path_worker.c
  pca_reduction.c
  plan.c
  predict.c
  problem_cache.c
  ridge_range.c
  separation.c
  settings.c
  solver_points.c
  spectrum_cache.c
)
