penreg_add_layer(loss USES family matrix SOURCES
  dense_gram_loss.c
  gram.c
  gram_loss.c
  least_squares_loss.c
  likelihood_loss.c
  quadratic.c
  representation.c
  residual_loss.c
  sparse_gram_loss.c
)
