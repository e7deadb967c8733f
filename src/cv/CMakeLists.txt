penreg_add_layer(cv USES path SOURCES
  assign.c
  context.c
  cv.c
  folds.c
  grid_extension.c
  influence.c
  leave_one_out.c
  loo_block.c
  loo_problem.c
  plateau.c
  refit.c
  report.c
  result.c
  score.c
  stratify.c
)
