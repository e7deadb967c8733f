penreg_add_layer(solver USES linalg penalty SOURCES
  active_set_newton.c
  coordinate_descent.c
  degeneracy.c
  duality_gap.c
  path_predictor.c
  projected_cg.c
  safe_screening.c
  screening.c
  solver.c
  step_selector.c
  subproblem.c
  termination.c
)
